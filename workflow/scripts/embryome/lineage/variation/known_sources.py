"""What is removed from each class of genes before its variation is judged."""

from embryome.maxent.residuals import (
    remove_embryos,
    remove_embryos_and_types,
    remove_types_and_time,
)

# For the components and the paper's shuffles, and for the calibrated test.
REMOVALS = {
    "zygotic": (remove_types_and_time, remove_types_and_time),
    "maternal": (remove_embryos, remove_embryos_and_types),
}
