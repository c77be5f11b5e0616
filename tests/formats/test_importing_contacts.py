"""Contact files in the shapes that real programs write, and who is matched with whom."""

import json

import importing_support
import pytest
from importing_support import by_name, everyone
from support import refused

from datasette_agentmem.crm.names import could_be_one_person

# Fixtures
load, load_text = importing_support.load, importing_support.load_text

ANA = {
    "name": "Ana Silva",
    "emails": ["ana@example.com"],
    "company": "Acme",
    "title": "Partner",
    "location": "Oakland, CA",
    "birthday": "1980-03-24",
}
EXPORTS = {
    "outlook-de": "Anrede,Vorname,Weitere Vornamen,Nachname,Firma,Position,Straße geschäftlich,"
    "Ort geschäftlich,Region geschäftlich,Postleitzahl geschäftlich,Fax geschäftlich,Mobiltelefon,"
    "E-Mail-Adresse,E-Mail-Typ,Geburtstag,Jahrestag\n"
    ",Ana,,Silva,Acme,Partner,1 Pier St,Oakland,CA,94607,5550199,+14155550100,ana@example.com,SMTP,"
    "24.3.1980,0.0.00",
    "outlook-fr": "Titre,Prénom,Nom,Société ,Titre,Rue (bureau),Ville (bureau),Dép/Région (bureau),"
    "Code postal (bureau),Tél. mobile,Adresse de messagerie,Anniversaire\n"
    "Mme,Ana,Silva,Acme,Partner,1 Pier St,Oakland,CA,94607,+14155550100,ana@example.com,24/3/1980",
    "outlook-es": "Nombre,Apellidos,Organización,Puesto,Calle del trabajo,Ciudad de trabajo,"
    "Provincia o estado de trabajo,Código postal del trabajo,Teléfono móvil,"
    "Dirección de correo electrónico,Cumpleaños\n"
    "Ana,Silva,Acme,Partner,1 Pier St,Oakland,CA,94607,+14155550100,ana@example.com,24/03/1980",
    "thunderbird": "First Name,Last Name,Display Name,Primary Email,Mobile Number,Home Address,"
    "Home Address 2,Home City,Home State,Home ZipCode,Job Title,Organization,Birth Year,"
    "Birth Month,Birth Day\n"
    "Ana,Silva,Ana Silva,ana@example.com,4155550100,1 Pier St,,Oakland,CA,94607,Partner,Acme,"
    "1980,03,24",
    "hubspot": "Record ID,First Name,Last Name,Email,Mobile Phone Number,Contact owner,Job Title,"
    "Associated Company,Street Address,City,State/Region,Postal Code,Company City,Date of birth\n"
    "7,Ana,Silva,ana@example.com,4155550100.0,Robin,Partner,Acme,1 Pier St,Oakland,CA,94607,Reno,"
    "1980-03-24",
    "notion": "Name,Company,Title,Role,Email,Phone,Address,City,State,Zip,Birthday\n"
    "Ana Silva,Acme (https://www.notion.so/Acme-1?pvs=21),Partner,,mailto:ana@example.com?subject=x,"
    '(415) 555-0100;,1 Pier St,Oakland,CA,94607,"March 24, 1980"\nTotal,,,,,,,,,,',
    "google-people": json.dumps(
        {
            "connections": [
                {
                    "resourceName": "people/c1",
                    "names": [{"metadata": {"primary": True}, "displayName": "Ana Silva"}],
                    "emailAddresses": [{"type": "work", "value": "ana@example.com"}],
                    "phoneNumbers": [{"value": "415-555-0100"}],
                    "organizations": [{"name": "Acme", "title": "Partner"}, {"name": "Other"}],
                    "addresses": [
                        {
                            "streetAddress": "1 Pier St",
                            "city": "Oakland",
                            "region": "CA",
                            "postalCode": "94607",
                        },
                        {"city": "Reno", "region": "NV"},
                    ],
                    "birthdays": [{"date": {"year": 1980, "month": 3, "day": 24}}] * 2,
                }
            ]
        }
    ),
    "wrapped-json-in-a-fence": "```json\n// Exported today\n"
    '{"results": [{"id": "1", "properties": {\n"firstname": "Ana", "lastname": "Silva",\n'
    '"email": "ana@example.com",\n"phone": "4155550100", "company": "Acme", "jobtitle": "Partner",'
    '"address": "1 Pier St", "city": "Oakland", "state": "CA", "zip": "94607",'
    '"date_of_birth": "1980-03-24"}}]}\n```\n',
}


@pytest.mark.parametrize("program", EXPORTS)
def test_each_programs_export_gives_the_same_person(load_text, agent, program):
    assert load_text(EXPORTS[program])["warnings"] == 0
    (found,) = everyone(agent)
    assert {field: found[field] for field in ANA} == ANA
    assert [phone["number"] for phone in found["phones"]] == ["+14155550100"]
    assert found["address"].startswith("1 Pier St\nOakland, CA 94607")


def test_several_values_in_a_cell(load_text, agent):
    load_text(
        "Contact,Name,Phone\nb@example.com,Bo,030 / 23125101\n,Cy,415-555-0100 / 415-555-0101\n"
    )
    load_text("Name,Email\nDi,d@example.com/di@example.org")
    assert [(c["name"], c["emails"], len(c["phones"])) for c in everyone(agent)] == [
        ("Bo", ["b@example.com"], 1),
        ("Cy", [], 2),
        ("Di", ["d@example.com", "di@example.org"], 0),
    ]


def test_phone_number_does_not_settle_the_order_of_dates(load_text):
    report = load_text("Name,Phone,Birthday\nAna,01-23-45-67-89,01/02/1980")
    assert "--dates" in report["notes"][0]["message"]


def test_table_with_no_rows_is_an_error(load_text):
    assert "no rows" in refused("invalid_input", load_text, "Name,Email\n")


@pytest.mark.parametrize(
    "line",
    [
        "FN:Ульяна".encode()[:6] + b"\r\n " + "FN:Ульяна".encode()[6:],
        "FN;CHARSET=windows-1251:Ульяна".encode("cp1251"),
        b"FN;ENCODING=QUOTED-PRINTABLE:=D0=A3=D0=BB= \r\n=D1=8C=D1=8F=D0=BD=D0=B0",
    ],
)
def test_however_a_card_encodes_a_name(load, agent, tmp_path, line):
    (tmp_path / "card").write_bytes(b"BEGIN:VCARD\r\n" + line + b"\r\nEND:VCARD\r\n")
    load(tmp_path / "card")
    assert by_name(agent, "Ульяна")


def test_apples_own_properties(load_text, agent):
    load_text(
        "BEGIN:VCARD\nFN:Ana\nBDAY;X-APPLE-OMIT-YEAR=1900:1900-03-24\n"
        "item1.X-ABRELATEDNAMES:Bo\nitem1.X-ABLabel:_$!<Spouse>!$_\nEND:VCARD"
    )
    (found,) = everyone(agent)
    assert (found["birthday"], found["extra"]) == ("--03-24", {"X-ABRELATEDNAMES": "Bo"})


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        ("Toby Ash", "Tobias Ash", True),
        ("Bob Ash", "Robert Ash", True),
        ("Chris Ash", "Ash, Christine", True),
        ("G. Ash", "Gil T Ash", True),
        ("Mark Ash", "Maria Ash", False),
        ("Mark Ash", "Mary Ash", False),
        ("Paul Ash", "Paula Ash", False),
        ("Gil Ash", "Ruth G. Ash", False),
        ("Gil Ash Jr.", "Gil Ash Sr.", False),
    ],
)
def test_which_names_could_be_one_persons(first, second, is_one):
    assert could_be_one_person(first, second) == could_be_one_person(second, first) == is_one


@pytest.mark.parametrize(
    "rows",
    [
        (",a@example.com,Acme,,", ",b@example.com,Acme,,"),
        ("Sam Lee,a@example.com,Self-employed,,", "Sam Lee,b@example.com,Self-employed,,"),
        ("Sam Lee,a@example.com,N/A,,", "Sam Lee,b@example.com,N/A,,"),
        ("Sam Lee Jr,,Acme,,", "Sam Lee Sr,,Acme,,"),
        ("Ana,,,1,", "Bo,,,1,"),
        ("Ana,,,,https://example.com/in/cy-the-host", "Bo,,,,https://example.com/in/cy-the-host"),
    ],
)
def test_weak_evidence_does_not_make_two_people_one(load_text, agent, rows):
    for row in rows:
        load_text(f"name,email,company,uid,introduced by\n{row}")
    assert len(everyone(agent)) == 2


def test_later_file_brings_back_what_an_undo_took(load_text, owner):
    load_text("name,email,company\nAna,a@example.com,Acme")
    later = "name,email\nAna,a@example.com"
    load_text(later)
    owner.call("imports.undo", id=1)
    assert (everyone(owner), load_text(later)["added"]) == ([], 1)


def test_merge_prefers_a_name_to_an_address(load_text, owner):
    load_text("name,email\n,a@example.com\nAna,b@example.com")
    before = everyone(owner)
    owner.call("crm.merge_contacts", contact=1, other=2)
    assert by_name(owner, "Ana")["emails"] == ["a@example.com", "b@example.com"]
    owner.call("crm.unmerge_contacts", id=2)
    assert everyone(owner) == before


def test_changed_record_still_finds_a_contact_that_was_renamed_or_deleted(load_text, owner):
    rows = "name,email,phone,title\nNana,,4155550100,{0}\nBo,b@example.com,,{0}"
    load_text(rows.format(""))
    owner.call("crm.update_contact", contact=1, name="Rose Ash")
    owner.call("crm.delete_contact", contact=2)
    assert load_text(rows.format("Chair"))["reasons"] == {"a contact that you deleted": 1}
    assert [(c["name"], c["title"]) for c in everyone(owner)] == [("Rose Ash", "Chair")]


def test_contact_taken_by_undoing_mail_does_not_count_as_deleted(load_text, owner):
    load_text("From: owner@example.com\nTo: Ana <a@example.com>\nDate: 13 Jul 2026 16:05 +0000\n")
    load_text("name,email\nAna,a@example.com")
    owner.call("imports.undo", id=1)
    assert (everyone(owner), load_text("name,email\nAna,a@example.com")["added"]) == ([], 1)


def test_accents_are_joined_to_their_letters(load_text, agent):
    load_text("name,email\nZoe\u0308,z@example.com")
    assert by_name(agent, "Zo\xeb")
