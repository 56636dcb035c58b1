import math
from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation.agreement import PAIRS_SHOWN, measure_agreement
from annotation.models import Membership, Role
from annotation.views.base import campaign_view, measured, page

SHADES = 5


def heat_map(matrix: list[list[int]], keys: list[str]) -> list[dict[str, Any]]:
    """Agreements and disagreements have a scale each, or the diagonal would drown the rest."""
    most = {True: 1, False: 1}
    for a, row in enumerate(matrix):
        for b, count in enumerate(row):
            most[a == b] = max(most[a == b], count)
    return [
        {
            "key": keys[a],
            "cells": [
                {
                    "key": keys[b],
                    "count": count,
                    "same": a == b,
                    "shade": math.ceil(SHADES * count / most[a == b]),
                }
                for b, count in enumerate(row)
            ],
        }
        for a, row in enumerate(matrix)
    ]


@campaign_view(Role.MANAGER)
def agreement(request: HttpRequest, member: Membership) -> HttpResponse:
    found = measured(request, member, measure_agreement, member.campaign)
    return page(
        request,
        member,
        "annotation/agreement.html",
        agreement=found,
        heat_map=heat_map(found["confusion"], list(member.campaign.taxonomy.by_key)),
        pairs=found["pairs"][:PAIRS_SHOWN],
    )
