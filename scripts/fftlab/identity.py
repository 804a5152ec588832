"""What a result was measured on and how, in words that tell several results apart."""

from fftlab.result import Result
from fftlab.text import printable


def device_of(result: Result) -> str:
    if result.on_cpu and "device_name" not in result.context:
        return "unnamed CPU"
    name = printable(result.context.get("device_name", "unknown device"))
    return f"CPU: {name}" if result.on_cpu else name


def method_of(result: Result) -> str:
    if result.context.get("harness") == "gearshifft":
        return "gearshifft's timing" + (" (bare events)" if "cuda_runtime_version" in result.context else "")
    timing = f"{printable(result.context.get('timing', 'unknown'))} timing"
    return f"{timing}, {printable(result.context['cache'])} cache" if "cache" in result.context else timing


def labels_of(results: list[Result]) -> list[str]:
    """The device's name, and then as much of the method and the path as it takes to make each differ."""
    words = [[device_of(result)] for result in results]
    details = [
        [method_of(result) for result in results],
        *([printable("/".join(result.path.parts[-depth:])) for result in results] for depth in (1, 2)),
        [f"no. {number}" for number in range(1, len(results) + 1)],
    ]
    for detail in details:
        alike = [{text for other, text in zip(words, detail, strict=True) if other == own} for own in words]
        words = [[*own, text] if len(texts) > 1 else own for own, text, texts in zip(words, detail, alike, strict=True)]
    return [", ".join(own) for own in words]
