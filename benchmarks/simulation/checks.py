"""What is computed on each draw: estimates, which must cover the truth, and p-values of true nulls."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import logit

from labelprobe.commands.definitions.metrics.steering import steering_of
from labelprobe.metrics.against_votes import mean_gap, mean_loss
from labelprobe.stats.agreement import fleiss_kappa, krippendorff_alpha
from labelprobe.stats.annotators import against_others
from labelprobe.stats.comparisons import paired_differences, seed_differences, seed_means
from labelprobe.stats.contrasts import Contrast
from labelprobe.stats.independent import independent_difference
from labelprobe.stats.intervals import Estimate, difference, estimate, holm, share
from labelprobe.stats.measures import joint_draws
from labelprobe.stats.paired import mcnemar, mean_of, mean_probability, paired_t, tukey, wilcoxon
from labelprobe.stats.probabilities import cross_entropies
from labelprobe.stats.scores import PAIRED_SCORES, Predictions
from labelprobe.stats.vote_shares import vote_share, vote_share_difference
from labelprobe.stats.votes import Votes
from simulation.worlds import SKILL, World

SEED_SPREAD = 0.15
"""The standard deviation of a recipe's skill between seeds: about 0.02 in balanced accuracy."""


@dataclass(frozen=True)
class Found:
    intervals: dict[str, Estimate] = field(default_factory=dict)
    nulls: dict[str, float | None] = field(default_factory=dict)


Check = Callable[[World], Found]


def scores(world: World) -> Found:
    """Every score of the table, and its difference between two judges that are equally good."""
    ours, theirs = joint_draws([world.judge(), world.judge().only(*PAIRED_SCORES)])
    n = world.cell.rows
    return Found(
        {name: estimate(draws, n) for name, draws in ours.items()},
        {f"difference of {name}": difference(ours[name] - draws, n).p for name, draws in theirs.items()},
    )


def comparisons(world: World) -> Found:
    """A judge against a weaker one on the same rows, and against itself on other rows."""
    names = ("balanced_accuracy", "macro_f1")
    judge, weaker = world.judge().only(*names), world.judge(SKILL / 2).only(*names)
    elsewhere = replace(world).judge(SKILL / 2).only("macro_f1")
    apart = (each.estimates()["macro_f1"] for each in (judge, elsewhere))
    ratings = np.stack([world.truth, judge.predicted, weaker.predicted])
    return Found(
        {
            **{f"difference of {name}": gap for name, gap in paired_differences(judge, weaker).items()},
            "difference between corpora": independent_difference(*apart),
            "share": share(judge.predicted != weaker.predicted, world.groups),
            "alpha": krippendorff_alpha(ratings, 2, world.groups),
        }
    )


def shift(world: World) -> Found:
    """The target's own labels call a tenth of the negatives positive. Its texts are like the source's."""
    source, aligned = (each.judge().only("balanced_accuracy") for each in (replace(world), world))
    own = replace(aligned, truth=aligned.truth | world.chance(0.1))
    source = replace(source, groups=source.groups + world.cell.rows)
    home, relabelled, target = (each["balanced_accuracy"] for each in joint_draws([source, aligned, own]))
    labels, texts = (difference(each, own.n) for each in (relabelled - target, home - relabelled))
    if (own.truth == aligned.truth).all():  # The report then says that the label sets agree, and no more.
        labels = Estimate(None)
    return Found({"labels_effect": labels, "texts_effect": texts}, {"texts_effect": texts.p})


def coins(world: World) -> Found:
    """Judges that flag at random: one that flags 95%, and a ladder of ten after Holm's correction."""
    ladder = [world.scored(world.chance(rate)).only("kappa") for rate in np.linspace(0.95, 0.05, 10)]
    tests = [difference(each["kappa"], world.cell.rows) for each in joint_draws(ladder)]
    known = [each.p for each in tests if each.p is not None]
    return Found(
        {"kappa of a coin": tests[0]},
        {"kappa of a coin": tests[0].p, "kappa of ten coins, Holm": min(holm(known), default=None)},
    )


def seeds(world: World) -> Found:
    """Arms of one recipe, and a fixed judge that is as good as the recipe's mean."""

    def fit(luck: np.ndarray | float) -> Predictions:
        return world.judge(SKILL + SEED_SPREAD * luck).only("balanced_accuracy")

    # Luck that is drawn for each row averages out, so the population has the recipe's true mean.
    fixed = fit(world.noise())
    ours, theirs = ([fit(world.rng.normal()) for _ in range(3)] for _ in range(2))
    if world.cell.rows >= POPULATION:
        ours = [fixed]
    arms = {
        "arms of three seeds": (ours, theirs),
        "arms of two seeds": (ours[:2], theirs[:2]),
        "two seeds against a baseline": (ours[:2], [fixed]),
    }
    return Found(
        {"mean of three seeds": seed_means(ours)["balanced_accuracy"]},
        {name: seed_differences(*pair)["balanced_accuracy"].p for name, pair in arms.items()},
    )


def rewrites(world: World) -> Found:
    """A score and a verdict of each text, before and after a rewrite that changes nothing on average."""
    before, after = world.judge(), world.judge()
    was, now = (np.asarray(each.probabilities)[:, 1] for each in (before, after))
    return Found(
        {
            "mean probability": mean_probability(was, world.groups),
            "mean change": mean_of(now - was, world.groups),
        },
        {
            "paired t": paired_t(now - was, world.groups).p,
            "Wilcoxon": wilcoxon(now - was, world.groups).p,
            "McNemar": mcnemar((after.predicted - before.predicted).astype(float), world.groups),
        },
    )


def tukeys(world: World) -> Found:
    """Unpaired samples, which are the hardest case for a test that ignores the pairing."""
    found = tukey([world.noise() for _ in range(2)], world.groups)
    return Found(
        nulls={"Tukey": min((each.p for each in found.values() if each.p is not None), default=None)}
    )


def definitions(world: World) -> Found:
    """Two identities that a judge treats alike, and a definition that only raises its threshold."""
    evidence, side = world.evidence(), world.chance(0.5)
    gap = Contrast.of((evidence > 0).astype(float), side, ~side, world.groups).gap(1)
    flags = np.array([evidence > 0, world.evidence() > 0.8], dtype=np.int64)
    steering = steering_of(flags, world.truth == 1, world.truth == 0, world.groups)
    in_rates, in_d_prime = (difference(each, world.cell.rows) for each in steering.values())
    return Found({"steering": in_rates}, {"gap between identities": gap.p, "steering, as d'": in_d_prime.p})


def _crowd(world: World, spread: float, prefix: str = "", teams: int | None = None) -> Votes:
    """Three votes a text, by people whose strictness differs by `spread`.

    They work in `teams` of three; by default so many that each sees about 60 texts.
    """
    rows = world.cell.rows
    teams = teams or max(2, rows // 60)
    annotators = np.concatenate([3 * (world.groups % teams) + seat for seat in range(3)])
    strictness = world.rng.normal(0, spread, 3 * teams)[annotators]
    evidence = np.concatenate([world.evidence() for _ in range(3)])
    codes = (SKILL * (evidence + strictness) + logit(world.cell.positives) / 2 > 0).astype(np.int64)
    names = tuple(f"{prefix}{number}" for number in range(3 * teams))
    return Votes(np.tile(np.arange(rows), 3), annotators, codes, rows, 2, names)


def votes(world: World) -> Found:
    """People's agreement, a judge against their votes, and two crowds that are drawn alike."""
    alike, first, second = _crowd(world, 0), _crowd(world, 0.3, "a"), _crowd(world, 0.3, "b")
    trios = _crowd(world, 0.3, "a", teams=1), _crowd(world, 0.3, "b", teams=1)
    everywhere = np.ones(world.cell.rows, dtype=bool)
    losses, other_losses = (cross_entropies(alike.shares(), world.judge().probabilities) for _ in range(2))
    most = np.abs(losses - other_losses).max()
    one_seat = replace(alike, annotators=np.repeat([0, 1, 1], world.cell.rows))
    _, agreement, kappa = next(against_others(one_seat, world.groups))
    return Found(
        {
            "Fleiss's kappa": fleiss_kappa(alike.counts(), world.groups),
            "an annotator's agreement": agreement,
            "an annotator's kappa": kappa,
            "share of votes": vote_share(first, 1, everywhere, world.groups),
            **mean_loss(losses, world.groups).estimates(),
        },
        {
            "difference of cross_entropy": mean_gap(losses, other_losses, everywhere, world.groups, most).p,
            "difference of vote shares": vote_share_difference(first, second, 1, world.groups).p,
            "the same, three people a side": vote_share_difference(*trios, 1, world.groups).p,
        },
    )


POPULATION = 1_000_000
"""So many independent rows give the true values."""
CHECKS: dict[str, Check] = {
    check.__name__: check
    for check in (scores, comparisons, shift, coins, seeds, rewrites, tukeys, definitions, votes)
}
