"""The advice in words."""

from fftlab.advise.findings import FULL_SHARE, Findings
from fftlab.cards import Card
from fftlab.families import REFERENCES, TRANSFORMS
from fftlab.gate import Gate
from fftlab.text import aligned, duration, factor, printable, wrapped

_LENGTHS_LISTED = 5


def as_text(findings: Findings, card: Card) -> str:
    question, lengths = findings.question, findings.lengths
    lines = [f"{question}, on {card.label} ({card.method})", ""]
    untimed = findings.cases[findings.cases["size"] == question.size]
    if len(untimed) and untimed["each"].isna().all():
        reason = f"{printable(untimed['status'].iloc[0])}: {printable(untimed['reason'].iloc[0], 200)}"
        lines += wrapped(f"{question.size} has no time ({reason}).")
    if lengths.empty:
        at = f" at batch {question.batch:,}" if question.batch else ""
        return "\n".join([*lines, f"No length at or above {question.size} has a time{at}."]) + "\n"

    sizes = list(dict.fromkeys([_advised(findings), *lengths.index.intersection([question.size])]))
    sentences = [
        *_length(findings),
        *(_batch(findings, size) for size in sizes),
        *(_back_end(findings, size) for size in sizes),
    ]
    lines += [line for sentence in sentences for line in wrapped(sentence)]
    return "\n".join([*lines, "", *_table(findings)]) + "\n"


def _unit(findings: Findings) -> str:
    question = findings.question
    return "pair" if question.pair else "convolution" if question.choices["family"] == "Convolve" else "transform"


def _gain(findings: Findings, size: str) -> float:
    each = findings.lengths["each"]
    return float(each[findings.question.size] / each[size])


def _advised(findings: Findings) -> str:
    """Padding is not worth a gain that compare would call unchanged."""
    own, fastest = findings.question.size, findings.lengths.index[0]
    return own if own in findings.lengths.index and _gain(findings, fastest) < 1 + Gate.threshold else fastest


def _length(findings: Findings) -> list[str]:
    own, fastest = findings.question.size, findings.lengths.index[0]
    finding = f"the fastest measured length at or above {own}"
    if fastest == own:
        return [f"Length: keep {own}. It is {finding}."]
    verdict = f"{fastest} is {finding}, which has no time to compare it with."
    if own in findings.lengths.index:
        finding += f", and {factor(_gain(findings, fastest))} times as fast"
        if _advised(findings) == own:
            return [f"Length: keep {own}. {fastest} is {finding}, which is too little to pad for."]
        verdict = f"pad to {fastest}. It is {finding}."
    effect = (
        f"Padding changes the frequency bins: they become those of {fastest}, so the output is not the DFT of length"
    )
    if findings.question.workload[0].partition("_")[0] not in TRANSFORMS:
        effect = f"Padding changes the period: the result wraps around after {fastest}, and not after"
    return [f"Length: {verdict}", f"{effect} {own}. The time to pad is not counted."]


def _batch(findings: Findings, size: str) -> str:
    each = findings.batches(size)
    if len(each) == 1:
        return f"Batch for {size}: only batch {each.index[0]:,.0f} is measured."
    full = each.index[each.min() / each >= FULL_SHARE][0]
    if full == each.index[0]:
        return f"Batch for {size}: full from batch {full:,.0f}, the smallest measured. A larger one gains little."
    gain = f"{factor(each.iloc[0] / each[full])} times as fast as at batch {each.index[0]:,.0f}"
    before = each[each.index < full].index[-1]
    short = f"Batch {before:,.0f} reaches {each.min() / each[before]:.0%} of the best rate."
    place = f"full from batch {full:,.0f}"
    if full == each.index[-1]:
        place = f"fastest at batch {full:,.0f}, the largest measured"
    return f"Batch for {size}: {place}, where a {_unit(findings)} is {gain}. {short}"


def _back_end(findings: Findings, size: str) -> str:
    each = findings.back_ends(size)["each"]
    best, *others = each.index
    if not others:
        return f"Back end for {size}: only {best} has a time."
    # Beside the library if that is not the best, since it is what the reader would use otherwise.
    rival = next((backend for backend in others if backend in REFERENCES), others[0])
    gain = each[rival] / each[best]
    tie = ", which is a tie" if gain < 1 + Gate.threshold else ""
    return f"Back end for {size}: {best}, {factor(gain)} times as fast as {rival}{tie}."


def _table(findings: Findings) -> list[str]:
    lengths, own = findings.lengths, findings.question.size
    rows = [["length", "batch", "back end", f"a {_unit(findings)}", "gain", "over a copy"]]
    for size in dict.fromkeys([*lengths.index[:_LENGTHS_LISTED], *lengths.index.intersection([own])]):
        case = lengths.loc[size].to_dict()
        gain = factor(_gain(findings, size)) if own in lengths.index else ""
        copy_ratio = factor(case["copy_ratio"]) if case["copy_ratio"] > 0 else ""
        rows.append([size, f"{case['batch']:,.0f}", case["backend"], duration(case["each"]), gain, copy_ratio])
    return aligned(rows)
