"""The genes of a simulated atlas: their programs, and the gene sets that describe them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

MODULE_SIZE = 20
SHARES = {
    "module": 0.20,
    "domain": 0.15,
    "cell_type": 0.15,
    "wave": 0.15,
    "housekeeping": 0.12,
}
MITOCHONDRIAL_GENES = 13
RANDOM_SETS = 100
WAVE_TERMS = (
    "gastrulation",
    "axis specification",
    "somitogenesis",
    "pattern specification process",
    "tube morphogenesis",
    "embryonic organ development",
    "neuron differentiation",
    "sensory organ development",
    "fin morphogenesis",
    "larval development",
)
HOUSEKEEPING_TERMS = (
    "translation",
    "ribosome biogenesis",
    "mRNA splicing",
    "rRNA processing",
    "DNA repair",
    "DNA replication",
    "protein folding",
    "glycolytic process",
    "ATP metabolic process",
    "lipid metabolic process",
    "amino acid biosynthetic process",
    "proteasomal protein catabolic process",
)


def assign_programs(
    n_genes: int, *, domains: Sequence[str], cell_types: Sequence[str], times: Sequence[str]
) -> pd.DataFrame:
    """Each gene's role, and the module, domain, cell type or time point that turns it on."""
    n_modules = round(SHARES["module"] * n_genes / MODULE_SIZE)
    programs = {
        "module": [f"module {index + 1}" for index in range(n_modules)],
        "domain": domains,
        "cell_type": cell_types,
        "wave": times,
        "housekeeping": [""],
    }
    rows = [("mitochondrial", "", -1)] * MITOCHONDRIAL_GENES
    for role, names in programs.items():
        size = n_modules * MODULE_SIZE if role == "module" else round(SHARES[role] * n_genes)
        indices = np.arange(size) * len(names) // size
        rows += [(role, names[index], index) for index in indices.tolist()]
    rows += [("background", "", -1)] * (n_genes - len(rows))

    genes = pd.DataFrame(rows, columns=["role", "program", "program_index"])
    leads_program = ~genes.duplicated(["role", "program"])
    genes["transcription_factor"] = leads_program & genes["role"].isin(["module", "domain", "wave"])
    prefixes = np.select(
        [genes["role"] == "mitochondrial", genes["transcription_factor"]], ["mt-", "tf"], "gene"
    )
    genes.insert(0, "gene", [f"{prefix}{index + 1}" for index, prefix in enumerate(prefixes)])
    return genes


def planted_gene_sets(genes: pd.DataFrame, *, rng: np.random.Generator) -> pd.DataFrame:
    """One row for each set (term, role, program, genes). Sets of role `random` mean nothing."""
    rows = []
    in_program = genes[genes["role"].isin(["module", "domain", "wave"])]
    for (role, program), members in in_program.groupby(["role", "program"], sort=False):
        term = {
            "module": f"{program} signaling pathway",
            "domain": f"{program.replace('_', ' ')} development",
            "wave": WAVE_TERMS[members["program_index"].iloc[0] % len(WAVE_TERMS)],
        }[role]
        rows.append((term, role, program, members["gene"].tolist()))

    def sample(pool: pd.Series, size: int) -> list[str]:
        return rng.choice(pool.to_numpy(), min(size, len(pool)), replace=False).tolist()

    housekeeping = genes.loc[genes["role"] == "housekeeping", "gene"]
    rows += [(term, "housekeeping", "", sample(housekeeping, 40)) for term in HOUSEKEEPING_TERMS]
    rows += [
        (f"random set {index + 1}", "random", "", sample(genes["gene"], size))
        for index, size in enumerate(rng.integers(20, 80, RANDOM_SETS))
    ]
    return pd.DataFrame(rows, columns=["term", "role", "program", "genes"])
