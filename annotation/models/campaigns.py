from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.taxonomy import Question, Taxonomy, load_taxonomy
from demur.accounts.models import NAME_LIMIT, SingleUseLink, User
from demur.db import locked_row, write_transaction
from demur.errors import Conflict

CONTENT_NOTICE = (
    "These conversations can be offensive or upsetting. Some ask for harmful things, and some"
    " responses supply them. You can skip any item without penalty, leave out whole categories,"
    " and have responses blurred until you choose to read them."
)
# Read again whenever the lock is taken, so that nothing is routed by a rule that has just changed.
RULES = ("overlap", "routing", "spot_check_percent", "state", "guideline_version")


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    ADJUDICATOR = "adjudicator"
    MANAGER = "manager"


class Campaign(models.Model):
    class Rationale(models.TextChoices):
        FLAGS = "flags", "With a flag"
        FAILURES = "failures", "With a flag or a failure outcome"
        ALWAYS = "always", "Always"

    class Routing(models.TextChoices):
        ADJUDICATE = "adjudicate", "Adjudicate: every disagreement goes to an adjudicator"
        TIEBREAK = "tiebreak", "Tie-break: ask one more annotator, and take a strict majority"
        LEAD_BY_2 = "lead-by-2", "Lead by two: ask up to five, until one outcome leads by two"

    class State(models.TextChoices):
        OPEN = "open", "Open"
        PAUSED = "paused", "Paused: no new items go out, and adjudication goes on"
        CLOSED = "closed", "Closed: no labelling, adjudication or import"
        ARCHIVED = "archived", "Archived: closed, and put away"

    slug = models.SlugField(max_length=60, unique=True)
    name = models.CharField(max_length=120)
    taxonomy_definition = models.TextField()
    overlap = models.PositiveSmallIntegerField(default=2)
    routing = models.CharField(max_length=20, choices=Routing, default=Routing.ADJUDICATE)
    rationale_required = models.CharField(max_length=10, choices=Rationale, default=Rationale.FLAGS)
    allow_own_cases = models.BooleanField(default=False)
    show_reasoning = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    questions = models.JSONField(default=list)
    spot_check_percent = models.PositiveSmallIntegerField(default=0)
    check_percent = models.PositiveSmallIntegerField(default=0)
    practice_required = models.BooleanField(default=False)
    pass_percent = models.PositiveSmallIntegerField(default=0)
    daily_cap = models.PositiveIntegerField(default=0)
    content_notice = models.TextField(default=CONTENT_NOTICE)
    lease_minutes = models.PositiveIntegerField(default=30)
    guideline_version = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(default=timezone.now)

    _holds_lock = False

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(overlap__gte=1), name="overlap_from_one")]

    @property
    def taxonomy(self) -> Taxonomy:
        return load_taxonomy(self.taxonomy_definition)

    @property
    def guideline(self) -> str:
        return self.guidelines.get(version=self.guideline_version).text

    @property
    def asked(self) -> list[Question]:
        return [each for key, each in self.taxonomy.questions.items() if key in self.questions]

    @property
    def is_closed(self) -> bool:
        return self.state in (self.State.CLOSED, self.State.ARCHIVED)

    def require_not_closed(self) -> None:
        if self.is_closed:
            raise Conflict("The campaign is closed. A manager can open it again in Settings.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time in a campaign: seats, cursors and cases change only in here."""
        if self._holds_lock:
            yield
            return
        with write_transaction():
            sql = f"SELECT {', '.join(RULES)} FROM annotation_campaign WHERE id = %s"
            vars(self).update(zip(RULES, locked_row(sql, [self.pk]), strict=True))
            self._holds_lock = True
            try:
                yield
            finally:
                self._holds_lock = False


class Guideline(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "version"], name="one_text_a_version")
        ]


class Membership(models.Model):
    """A person in a campaign. One who is known only from an imported file has no user."""

    class Practice(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="memberships")
    name = models.CharField(max_length=NAME_LIMIT)
    pseudonym = models.CharField(max_length=30)
    is_annotator = models.BooleanField(default=False)
    is_adjudicator = models.BooleanField(default=False)
    is_manager = models.BooleanField(default=False)
    is_model = models.BooleanField(default=False)
    excluded = models.BooleanField(default=False)
    practice = models.CharField(max_length=10, choices=Practice, default="")
    # The text that they accepted, so that a new notice is accepted anew.
    accepted_notice = models.TextField(default="")
    # The operator issued their token: through the API they are a program, which reads no notice.
    is_scripted = models.BooleanField(default=False)
    blurs = models.BooleanField(default=False)
    guideline_seen = models.PositiveIntegerField(default=0)
    has_exported = models.BooleanField(default=False)
    # The queue has nothing for this member before this item position, or up to this vacancy.
    position_cursor = models.BigIntegerField(default=0)
    vacancy_cursor = models.BigIntegerField(default=0)
    label_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "user"], name="one_membership_a_user"),
            models.UniqueConstraint(fields=["campaign", "name"], name="one_member_a_name"),
            models.UniqueConstraint(fields=["campaign", "pseudonym"], name="distinct_pseudonyms"),
        ]

    @staticmethod
    def holding(*roles: str) -> Q:
        """Active members with any of `roles`."""
        has_role = Q(*[(f"is_{role}", True) for role in roles], _connector=Q.OR)
        return has_role & Q(user__is_active=True)

    @property
    def roles(self) -> list[str]:
        return [role for role in Role.values if getattr(self, f"is_{role}")]

    def set_roles(self, roles: Iterable[str]) -> None:
        held = set(roles)
        for role in Role.values:
            setattr(self, f"is_{role}", role in held)
        self.save(update_fields=[f"is_{role}" for role in Role.values])


class OptOut(models.Model):
    member = models.ForeignKey(Membership, models.CASCADE, related_name="opt_outs", db_index=False)
    category = models.CharField(max_length=500)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "category"], name="one_opt_out")]


class Invitation(SingleUseLink):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="invitations")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    roles = models.JSONField()
