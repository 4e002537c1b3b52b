"""What a shard's report says of the whole run, so that `merge` needs neither config nor feature files."""

from ..reports.model import PlannedScenario, ShardRecord
from . import verdict
from .digests import known_failures_digest
from .plan import RunPlan
from .shares import Share


def shard_record(plan: RunPlan, share: Share, filtered: bool) -> ShardRecord:
    planned = {
        job.scenario.id: PlannedScenario(id=job.scenario.id, api=job.scenario.api, shard=share.index_of(job))
        for job in share.whole
    }
    return ShardRecord(
        index=share.shard.index,
        count=share.shard.count,
        repeat=plan.rounds.repeat,
        knownFailures=known_failures_digest(plan),
        filtered=filtered,
        wholeSpecification=plan.has_whole_specification,
        features=verdict.feature_scopes(plan),
        scenarios=list(planned.values()),
    )
