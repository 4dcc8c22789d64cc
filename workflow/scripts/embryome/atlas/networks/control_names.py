"""The hourglass's controls, as tables and figures name them."""

UNCONTROLLED = "all cells, as in the paper"
EQUAL_CELLS = "equal cells"
BALANCED = "equal cells and depth"
# The rest have equal cells and depth too.
PERMUTED = "stage labels permuted"
UNTRAINED = "untrained model"
COEXPRESSION = "co-expression"
RANK_PROXIMITY = "rank proximity"
SHUFFLED = "shuffled counts"
REWIRED = "rewired"
SEED = "training seed"
ORDER = (
    UNCONTROLLED,
    EQUAL_CELLS,
    BALANCED,
    UNTRAINED,
    COEXPRESSION,
    RANK_PROXIMITY,
    SHUFFLED,
    REWIRED,
    PERMUTED,
)
