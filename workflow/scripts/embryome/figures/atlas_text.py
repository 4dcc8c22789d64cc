"""Names and numbers as they appear on a figure."""


def shortened(name: str, width: int) -> str:
    return name if len(name) <= width else name[: width - 1] + "…"


def p_text(p: float, symbol: str = "P") -> str:
    return f"{symbol} < 0.0001" if p < 1e-4 else f"{symbol} = {p:.2g}"
