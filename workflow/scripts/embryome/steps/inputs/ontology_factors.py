"""Lists the genes that the Gene Ontology calls transcription factors."""

from embryome.errors import InputError
from embryome.inputs.ontology import genes_of_terms, read_ontology
from embryome.steps.job import Job


def run(job: Job) -> None:
    term, annotations = job.settings["transcription_factors"]["term"], job.input["annotations"]
    genes = genes_of_terms(annotations, read_ontology(job.input["ontology"]))
    if term not in genes:
        raise InputError(
            f"{annotations} has no gene in {term}. Check `transcription_factors.term`."
        )
    job.output["genes"].write_text("\n".join(sorted(genes[term])) + "\n", encoding="utf-8")
