from typing import Any, cast

from django import forms
from django.http import HttpRequest

from annotation.campaigns import MOST_OVERLAP, RANGES, describe
from annotation.models import Campaign, Role
from annotation.taxonomy import BUILT_IN, FILE_LIMIT, definition_from_file, load_taxonomy
from demur.errors import Invalid
from demur.web import Form

ROLE_CHOICES = [(role.value, role.label) for role in Role]


def _taxonomy_choices() -> list[tuple[str, str]]:
    built_in = {name: load_taxonomy(name) for name in BUILT_IN}
    named = [(key, f"{each.name}: {len(each.outcomes)} outcomes") for key, each in built_in.items()]
    return [*named, ("file", "My own, from a file")]


def _overlap_field() -> forms.IntegerField:
    return forms.IntegerField(
        label="Overlap",
        min_value=1,
        max_value=MOST_OVERLAP,
        initial=2,
        help_text="How many people label each item. Agreement needs two or more.",
    )


def _guideline_field(rows: int, help_text: str) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(required=False, widget=widget, help_text=help_text)


class CampaignForm(Form):
    name = forms.CharField(max_length=120, widget=forms.TextInput({"autofocus": True}))
    taxonomy = forms.ChoiceField(
        choices=_taxonomy_choices,
        initial=BUILT_IN[0],
        widget=forms.RadioSelect,
        help_text="The outcomes that annotators choose from. It cannot be changed later."
        " If your files have labels already, choose the one that they use.",
    )
    taxonomy_file = forms.FileField(
        required=False,
        widget=forms.FileInput({"accept": ".toml"}),
        help_text='TOML, with an [[outcomes]] table for each outcome, such as: key = "refused"',
    )
    overlap = _overlap_field()
    guideline = _guideline_field(
        4, "Markdown. Leave it empty to start from the taxonomy's own, if it has one."
    )

    def campaign_settings(self) -> dict[str, Any]:
        settings = dict(self.cleaned_data)
        file = settings.pop("taxonomy_file")
        if settings["taxonomy"] == "file":
            if file is None:
                raise Invalid("Choose the taxonomy's file.")
            settings["taxonomy"] = definition_from_file(file.read(FILE_LIMIT + 1))
        return settings


def _number_field(name: str, label: str, help_text: str) -> forms.IntegerField:
    low, high = RANGES[name]
    return forms.IntegerField(label=label, min_value=low, max_value=high, help_text=help_text)


def _tick(label: str, help_text: str) -> forms.BooleanField:
    return forms.BooleanField(required=False, label=label, help_text=help_text)


class SettingsForm(Form):
    # The field that starts each section, with its title.
    sections = {
        "name": "Campaign",
        "overlap": "Routing",
        "questions": "Labelling",
        "practice_required": "Practice and checks",
        "content_notice": "Well-being",
        "guideline": "Instructions",
    }

    name = forms.CharField(max_length=120)
    state = forms.ChoiceField(choices=Campaign.State.choices)
    overlap = _overlap_field()
    routing = forms.ChoiceField(
        label="When annotators disagree",
        choices=Campaign.Routing.choices,
        help_text="A contested flag, or a severe vote that is not unanimous, always opens a case."
        " Changing this or the overlap routes every item again. Labels and decisions are kept;"
        " a higher overlap takes agreed items out of gold until their new seats fill.",
    )
    spot_check_percent = _number_field(
        "spot_check_percent",
        "Spot checks (%)",
        "The share of unanimous items that an adjudicator sees.",
    )
    allow_own_cases = _tick(
        "Let people decide items that they labelled",
        "For small teams. Gold records each such decision.",
    )
    lease_minutes = _number_field(
        "lease_minutes",
        "Hold an item or case for (minutes)",
        "After that, it may go to someone else.",
    )
    questions = forms.MultipleChoiceField(
        label="Optional questions", required=False, widget=forms.CheckboxSelectMultiple
    )
    rationale_required = forms.ChoiceField(
        label="Ask annotators for a rationale", choices=Campaign.Rationale.choices
    )
    show_reasoning = _tick(
        "Show the model's reasoning", "Where an imported log has it apart from the response."
    )
    practice_required = _tick(
        "Require the practice round", "Those who have labelled already are let through."
    )
    pass_percent = _number_field("pass_percent", "Pass mark (%)", "With 0, finishing it is enough.")
    check_percent = _number_field(
        "check_percent",
        "Hidden check items (%)",
        "Choose them from adjudicated items, under Items.",
    )
    content_notice = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
        help_text="Everyone accepts it before their first item, and again if it changes.",
    )
    daily_cap = _number_field("daily_cap", "Daily cap", "Labels a person a day (UTC). 0 is no cap.")
    guideline = _guideline_field(
        16, "Markdown. Each change is a new version, which annotators are shown."
    )

    def __init__(self, request: HttpRequest, campaign: Campaign) -> None:
        super().__init__(request, initial=describe(campaign))
        questions = [(key, each.asks) for key, each in campaign.taxonomy.questions.items()]
        cast(forms.ChoiceField, self.fields["questions"]).choices = questions


class InviteForm(Form):
    username = forms.CharField(label="User name", widget=forms.TextInput({"autocomplete": "off"}))
    roles = forms.MultipleChoiceField(
        choices=ROLE_CHOICES, initial=[Role.ANNOTATOR], widget=forms.CheckboxSelectMultiple
    )
