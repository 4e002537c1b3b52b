"""Refusals by admission, as a real API server words them. Clients tell them apart by code, cause and text."""

from collections.abc import Callable

from ..apiserver import refusals
from ..kube.resources import Resource, Target
from ..kube.transport import ApiError, Response
from .faults import Action, Fault, Forward


def by_quota(target: Target) -> ApiError:
    counted = f"count/{target.plural}.{target.group}".rstrip(".")
    why = f"exceeded quota: limits, requested: {counted}=1, used: {counted}=0, limited: {counted}=0"
    return refusals.forbidden(_kind(target), target.name, why)


def by_terminating_namespace(target: Target) -> ApiError:
    return refusals.namespace_terminating(_kind(target), target.name, target.namespace)


def by_webhook(target: Target) -> ApiError:
    """A denial by an admission webhook. Its code is 400, as for any denial that gives none."""
    return ApiError(
        400, "", 'admission webhook "policy.example.com" denied the request: it is against policy'
    )


def deny(refusal: Callable[[Target], ApiError]) -> Action:
    async def act(fault: Fault, forward: Forward) -> Response:
        target = fault.calls[-1].target
        assert target
        return refusal(target).response()

    return act


def _kind(target: Target) -> Resource:
    return Resource(target.group, target.version, target.plural, "")
