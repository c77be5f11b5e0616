"""Every report that is also a canned query."""

from ..content import questions
from ..costs import totals
from ..crm import queries
from ..memory import errors, reading, similar
from ..summaries.heartbeat import HEARTBEAT

REPORTS = {
    report.name: report
    for report in (
        *queries.REPORTS,
        *(HEARTBEAT, *HEARTBEAT.parts, totals.DAILY_COSTS, totals.COSTS_BY),
        *questions.REPORTS,
        *(reading.FACTS_TO_RECHECK, errors.OPEN_ERRORS, similar.SIMILAR_MEMORIES),
        *reading.BROWSING_REPORTS,
    )
}
