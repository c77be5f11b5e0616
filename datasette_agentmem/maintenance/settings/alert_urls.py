"""Deciding which apprise URLs can be added from the Settings page.

Some apprise services run a program or use the server's desktop. Some parameters, such as `template`
and `pgpprv`, name a file to read. Each release adds more, so services and parameters are checked
against allow lists.

URLs contain secrets, so the error messages here never quote one.
"""

import re
from urllib.parse import unquote

from ...core.errors import InvalidInput

#: A pattern for the start of each allowed service's URLs. These services only use the network.
SERVICES = {
    "ntfy": r"ntfys?://|https://ntfy\.sh/",
    "Telegram": "tgram://",
    "Email": "mailtos?://",
    "Slack": r"slack://|https://hooks\.slack\.com/",
    "Discord": r"discord://|https://discord(app)?\.com/api/webhooks/",
    "Signal": "signals?://",
    "Matrix": "matrixs?://",
    "Pushover": "pover://",
    "Pushbullet": "pbul://",
    "Gotify": "gotifys?://",
    "Bark": "barks?://",
    "Home Assistant": "hassios?://",
    "Google Chat": r"gchat://|https://chat\.googleapis\.com/",
    "Microsoft Teams": "workflows?://",
    "Mattermost": "mmosts?://",
    "Rocket.Chat": "rockets?://",
    "Zulip": "zulip://",
    "Twilio": "twilio://",
    "Webhook": "(json|form)s?://",
}
_PARAMETERS = frozenset(
    "to from cc bcc reply name user pass smtp port mode auth token key sig priority sound "
    "silent preview topic thread channel group level tags xtags image format overflow method "
    "verify".split()
)
#: A parameter that adds a custom header or field to a webhook.
_CUSTOM = re.compile(r"[+:][\w-]+")
_IN_THE_FILE = "Others can be put in config.toml, on the server."


def service_of(url: str) -> str | None:
    found = (name for name, start in SERVICES.items() if re.match(start, url, re.IGNORECASE))
    return next(found, None)


def check_url(url: str) -> None:
    import apprise

    # Apprise accepts several URLs in one string, and a second one would escape these checks.
    if url.count("://") != 1 or not url.isprintable() or " " in url:
        raise InvalidInput(
            "That is not one alert address.",
            hint="Give one at a time, with no spaces, such as ntfy://your-secret-topic.",
        )
    if (service := service_of(url)) is None:
        raise InvalidInput(
            "That kind of address cannot be added here.",
            hint=f"The allowed services are: {', '.join(SERVICES)}. {_IN_THE_FILE}",
        )
    for pair in filter(None, re.split("[?&;]", url.partition("?")[2])):
        name = unquote(pair.partition("=")[0]).lower()
        if name not in _PARAMETERS and not (service == "Webhook" and _CUSTOM.fullmatch(name)):
            raise InvalidInput(
                "That address has an option, after its “?”, that cannot be set here.",
                hint=f"The allowed options are: {', '.join(sorted(_PARAMETERS))}. {_IN_THE_FILE}",
            )
    if not apprise.Apprise().add(url):
        raise InvalidInput(
            f"That is not a complete address for {service}.", hint="Check it, and enter it again."
        )
