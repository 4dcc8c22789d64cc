"""Writes the Biological Process terms of the Gene Ontology as a GMT file."""

from embryome.inputs.ontology import genes_of_terms, read_ontology
from embryome.steps.job import Job


def run(job: Job) -> None:
    terms = read_ontology(job.input["ontology"])
    lines = [
        "\t".join([f"{terms[term].name} ({term})", "", *sorted(genes)]) + "\n"
        for term, genes in sorted(genes_of_terms(job.input["annotations"], terms).items())
        if terms[term].namespace == "biological_process"
    ]
    job.output["library"].write_text("".join(lines), encoding="utf-8")
