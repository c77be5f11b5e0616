"""What recall knows of English: the words that name no topic, and irregular forms."""

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any anyone anything are aren as at be
    because been before being below between both but by can could couldn d did didn do does doesn
    doing don done down during each either else ever few for from further had hadn has hasn have
    haven having he her here hers herself him himself his how i if in into is isn it its itself just
    ll m many me might mine more most much must my myself no nor not now of off on once only onto or
    other our ours ourselves out over own re s same shall she should shouldn so some someone
    something such t than that the their theirs them themselves then there these they this those
    through to too toward towards under until up upon us ve very was wasn we were weren what
    whatever when where whether which while who whom whose why will with within would wouldn you
    your yours yourself
    """.split()
)

#: Words that frame a question more often than they are its topic.
FRAMING_WORDS = frozenset(
    """
    according ago based consider considered current currently describe described discuss discussed
    earlier get got happen happened kind kinds know last likely list long mention mentioned often
    please previous previously recall recent recently regarding remember remind said say says share
    shared show sort talk talked tell thing things think time times told type types use used way
    ways
    """.split()
)

#: Words for the state of a task, a project or the like, each with the one name that we give it.
STATES = {
    word: group.split()[0]
    for group in """
        open active ongoing outstanding pending remaining unfinished unresolved,
        done finish finished complete completed resolved fixed closed,
        blocked stuck, paused, cancelled canceled dropped abandoned, failed failing, overdue late,
        due, planned, scripted, rendered, uploaded published
    """.split(",")
    for word in group.split()
}

#: What people say to keep a conversation going. A prompt of nothing else has no topic.
SMALL_TALK = frozenset(
    """
    absolutely actually afternoon agree agreed ah aha ahead alright amazing answer anyway appreciate
    approved awesome back brilliant bye carry cheers continue cool correct course definitely evening
    exactly excellent explain fair fine finish first fix fyi give go going good goodbye goodnight
    great ha haha hang hello help hey hi hm hmm hold huh idea indeed interesting k keep kk later let
    lets lgtm like lol look looks lot lovely make makes maybe mean mind moment morning nah need
    nevermind never next nice night nope np oh ok okay one oops option perfect plan pls plz problem
    proceed ready really redo repeat resume retry right second see sense show sorry sound sounds
    start step still stop super sure thank thanks thx try ty uh um understand understood undo wait
    want welcome well wonderful worked works worries wow wrong ya yay yeah yep yes yet yo yup
    """.split()
)

#: These words are not a topic on their own, as in "that's all for today", but they count when there
#: is another topic word.
VAGUE_WORDS = frozenset(
    "better day done enough fun may ship today tomorrow tonight week weekend work working".split()
)

#: After a possessive, these make a sentence about somebody else: "Robin's sister lives in Rome".
RELATIONS = frozenset(
    """
    aunt boss boyfriend brother cat child children colleague cousin dad daughter dog father friend
    girlfriend grandfather grandma grandmother grandpa husband kids manager mom mother mum neighbor
    neighbour nephew niece parents partner sister son spouse uncle wife
    """.split()
)

#: Groups of words for a state and for changing it, which the word table does not place near each
#: other.
CHANGES = [
    group.split()
    for group in (
        "lives moved live living resides based moving relocated emigrated",
        "works job work working employer employed joined hired quit resigned retired",
        "married single engaged dating divorced separated widowed",
    )
]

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

_FORMS_OF = {
    word: tuple(other for other in group if other != word)
    for group in map(str.split, _FORMS.split(","))
    for word in group
}


def forms(word: str) -> tuple[str, ...]:
    """A word and its irregular forms."""
    endings = (("", ""), ("s", ""), ("ies", "y"), ("es", ""), ("ed", ""), ("ed", "e"))
    for ending, replacement in (*endings, ("ing", ""), ("ing", "e")):
        if word.endswith(ending) and (base := word.removesuffix(ending) + replacement) in _FORMS_OF:
            return (word, *_FORMS_OF[base])
    return (word,)
