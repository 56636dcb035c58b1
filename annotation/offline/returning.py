"""Reading a workbook back. Each row is saved by the same rules as a label on the page."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TypedDict

from annotation.answers import Answer, valid_label
from annotation.importing.cells import read_flag
from annotation.importing.report import Problem, problem
from annotation.labels import own_assignment, revisions_of, save_label, why_closed
from annotation.models import Campaign, Membership, Reservation
from annotation.offline.reservations import MOST_ITEMS
from annotation.offline.workbook import ANSWER_COLUMNS
from demur.accounts.models import User
from demur.audit.log import record
from demur.db import in_turns
from demur.errors import Conflict, Invalid, NotFound, UserError, listed, quoted
from demur.tables.reading import open_table
from demur.tables.table import FileError, Row, Vocabulary, cell_text
from demur.text import fold

NEEDED = ("key", *ANSWER_COLUMNS)
MOST_ROWS = 10 * MOST_ITEMS
_KEY = re.compile(r"k([0-9a-f]{8})-([0-9]{1,18})")


class Returned(TypedDict):
    """Counts of rows. A refused row changes nothing; the others do not wait for it."""

    saved: bool
    annotators: list[str]
    labelled: int
    revised: int
    unchanged: int
    blank: int
    refused: int
    problems: list[Problem]


def _rows(path: Path, name: str, questions: Iterable[str]) -> list[Row]:
    read = (*NEEDED, *questions)
    try:
        with open_table(path, Vocabulary(frozenset(NEEDED))) as table:
            if missing := [column for column in NEEDED if column not in table.columns]:
                raise FileError(f"it lacks the column {listed(missing)} of a labelling workbook")
            rows = [
                row._replace(cells={each: cell_text(row.cells.get(each)).strip() for each in read})
                for row in islice(table.rows(), MOST_ROWS + 1)
            ]
            if len(rows) > MOST_ROWS:
                raise FileError(f"it has more than {MOST_ROWS:,} rows")
            return rows
    except FileError as error:
        raise Invalid(problem(name, str(error))["message"]) from error


class _Reader:
    def __init__(self, campaign: Campaign, rows: list[Row]) -> None:
        self.campaign = campaign
        self.members: dict[str, Membership] = {}
        for reservation in Reservation.objects.filter(member__campaign=campaign).select_related(
            "member"
        ):
            reservation.member.campaign = campaign
            self.members[reservation.code] = reservation.member
        self.annotators: set[str] = set()
        self.answered = Counter(row.cells["key"].lower() for row in rows if row.cells["outcome"])

    def _answer(self, cells: dict[str, str]) -> Answer:
        taxonomy = self.campaign.taxonomy
        spellings = {each.hotkey: each.key for each in taxonomy.outcomes} | taxonomy.spellings
        outcome = spellings.get(fold(cells["outcome"]), cells["outcome"])
        flags = read_flag(cells["controversial"]), read_flag(cells["contested"])
        answers = {key: cells[key] for key in self.campaign.taxonomy.questions}
        return valid_label(self.campaign, Answer(outcome, *flags, cells["rationale"], answers))

    def take(self, cells: dict[str, str], save: bool) -> str:
        """What the row does, as a key of `Returned`."""
        if not any(text for name, text in cells.items() if name != "key" and fold(text) != "no"):
            return "blank"
        key = _KEY.fullmatch(cells["key"].lower())
        if not key or key[1] not in self.members:
            raise NotFound(f"The key {quoted(cells['key'])} is from no workbook of this campaign.")
        if self.answered[key[0]] > 1:
            raise Invalid("Another answered row has the same key.")
        member, answer = self.members[key[1]], self._answer(cells)
        if not member.is_annotator:
            raise Conflict(f"{member.name} is no longer an annotator.")
        self.annotators.add(member.name)
        try:
            assignment = own_assignment(member, int(key[2]))
        except NotFound:
            raise NotFound(
                "Its item is no longer in the campaign, or its key was changed."
            ) from None
        earlier = revisions_of(assignment)
        if earlier and Answer.of(earlier[0]) == answer:
            return "unchanged"
        if any(Answer.of(label) == answer for label in earlier):
            raise Conflict(
                "This answer has been revised since, so the row may be from an old copy."
                " To go back to it, add a word to its rationale."
            )
        if reason := why_closed(member, assignment):
            raise Conflict(reason)
        if save:
            save_label(member, assignment.pk, answer, revises=earlier[0].pk if earlier else None)
        return "revised" if earlier else "labelled"


def read_back(
    campaign: Campaign, path: Path, name: str, *, save: bool, by: User | None
) -> Returned:
    rows = _rows(path, name, campaign.taxonomy.questions)
    reader, counts, problems = _Reader(campaign, rows), Counter[str](), []

    def take(chunk: list[Row]) -> None:
        for row in chunk:
            try:
                counts[reader.take(row.cells, save)] += 1
            except UserError as error:
                problems.append(problem(name, str(error).rstrip("."), row.number, row.line))

    if save:
        in_turns(rows, campaign.locked, take)
        with campaign.locked():
            record(by, "workbook returned", campaign.pk, file=name, **counts)
    else:
        take(rows)
    return {
        "saved": save,
        "annotators": sorted(reader.annotators),
        "labelled": counts["labelled"],
        "revised": counts["revised"],
        "unchanged": counts["unchanged"],
        "blank": counts["blank"],
        "refused": len(problems),
        "problems": problems,
    }
