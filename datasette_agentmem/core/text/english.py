"""What recall knows of English: empty words, irregular forms, and everyday near-synonyms."""

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any anyone anything are aren as at be
    because been before being below between both but by can could couldn d did didn do does doesn
    doing don done down during each either else ever few for from further had hadn has hasn have
    haven having he her here hers herself him himself his how i if in into is isn it its itself
    just ll m many me might mine more most much must my myself no nor not now of off on once only
    onto or other our ours ourselves out over own re s same shall she should shouldn so some
    someone something such t than that the their theirs them themselves then there these they this
    those through to too toward towards under until up upon us ve very was wasn we were weren what
    whatever when where whether which while who whom whose why will with within would wouldn you
    your yours yourself
    """.split()
)

#: Words that frame a question more often than they are its topic.
FRAMING_WORDS = frozenset(
    """
    according ago based consider considered current currently describe described discuss discussed
    earlier get got happen happened kind kinds know last likely long mention mentioned often please
    previous previously recall recent recently regarding remember remind said say says share shared
    sort talk talked tell thing things think time times told type types use used way ways
    """.split()
)

# Each group is one word, in the forms that a suffix stemmer cannot connect.
_FORMS = """
    become became, begin began begun, bite bitten, blow blew blown, break broke broken,
    bring brought, build built, buy bought, catch caught, choose chose chosen, come came,
    deal dealt, dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
    keep kept, know knew known, lead led, learn learnt, leave left, lend lent, lose lost,
    make made, mean meant, meet met, pay paid, ride rode ridden, run ran, say said, see saw seen,
    seek sought, sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat,
    sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam swum,
    take took taken, teach taught, tear tore torn, tell told, think thought, throw threw thrown,
    understand understood, wake woke woken, wear wore worn, win won, write wrote written,
    child children, foot feet, man men, person people, tooth teeth, wife wives, woman women,
    centre center, colour color, favourite favorite fave fav, flavour flavor, grey gray,
    neighbour neighbor, programme program, theatre theater
"""

# Each group's words can stand in for one another.
_SYNONYMS = """
    mother mom mum mama, father dad papa, grandmother grandma granny nana, grandfather grandpa,
    child children kid, family fam relatives, friend buddy pal, spouse wife husband partner,
    colleague coworker teammate, boss manager supervisor, doctor physician gp, dog puppy pup,
    cat kitten, car vehicle, bike bicycle cycling, home house apartment flat, live reside,
    move relocate, job work career profession occupation, employer company firm,
    business startup venture, shop store, buy bought purchase, cost price paid, money cash finance,
    movie film, photo picture pic photograph, song music tune, book novel, tv television series,
    trip travel journey vacation holiday, visit went trip, begin start launch, finish complete end,
    like love enjoy prefer favorite, dislike hate, want wish hope, goal aim dream ambition,
    plan intend, advice tip suggest recommend, problem issue trouble, error bug failure crash,
    fix repair resolve, ill sick illness, injury injured hurt, allergy allergic, die died death,
    marry married wedding, birthday born, gift present, exercise workout gym fitness,
    class course lesson workshop, study learn education, school college university,
    contest competition tournament, award prize trophy, food meal dish, cook bake recipe,
    phone mobile cellphone, computer laptop pc, email mail, password passphrase passcode,
    meeting appointment, attend went join, help support assist, relax unwind destress,
    afraid scared fear, happy glad joy, sad upset, big large huge, small little tiny
"""

# A general word, and the particular ones that answer a question about it.
_EXAMPLES = """
    pet: dog puppy cat kitten bird rabbit hamster fish turtle snake;
    animal: dog cat bird horse fish pet;
    child children kid: son daughter baby;
    family relative: mother mom father dad sister brother son daughter aunt uncle cousin grandma;
    parent: mother mom father dad; sibling: brother sister;
    sport: football soccer basketball baseball tennis golf hockey swimming running cycling;
    exercise: running yoga swimming weights cycling walking;
    hobby activity pastime: painting reading hiking cooking gaming gardening camping photography;
    instrument: guitar piano violin drums flute cello saxophone;
    art: painting drawing sculpture pottery;
    drink beverage: coffee tea wine beer juice;
    food meal: breakfast lunch dinner; dessert: cake pie cookie pudding;
    book: read author; movie film: watch;
    health: doctor hospital sick injury pain medication;
    transport vehicle: car bus train bike truck flight
"""


def _groups(text: str) -> dict[str, tuple[str, ...]]:
    related: dict[str, tuple[str, ...]] = {}
    for group in map(str.split, text.split(",")):
        for word in group:
            related[word] = (*related.get(word, ()), *(other for other in group if other != word))
    return related


_FORMS_OF = _groups(_FORMS)
_RELATED_TO = _groups(_SYNONYMS)
for _general, _particular in (line.split(":") for line in _EXAMPLES.split(";")):
    for _word in _general.split():
        _RELATED_TO[_word] = (*_RELATED_TO.get(_word, ()), *_particular.split())


def forms(word: str) -> tuple[str, ...]:
    """A word and its irregular forms."""
    return (word, *_look_up(_FORMS_OF, word))


def related(word: str) -> tuple[str, ...]:
    """Other words by which the same thing may have been put."""
    found = (other for form in forms(word) for other in _look_up(_RELATED_TO, form))
    return tuple(other for other in dict.fromkeys(found) if other not in forms(word))


def _look_up(table: dict[str, tuple[str, ...]], word: str) -> tuple[str, ...]:
    endings = (("", ""), ("s", ""), ("ies", "y"), ("es", ""), ("ed", ""), ("ed", "e"))
    for ending, replacement in (*endings, ("ing", ""), ("ing", "e")):
        if word.endswith(ending) and (base := word.removesuffix(ending) + replacement) in table:
            return table[base]
    return ()
