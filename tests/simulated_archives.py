"""Publishes simulated data on the loopback server, as the archives would."""

import gzip
import hashlib
import io
import json
import zipfile
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
import yaml

import count_files
from loopback import WEB_PAGE

CONFIG = Path(__file__).parents[1] / "config"
BUILT_IN = yaml.safe_load((CONFIG / "config.yaml").read_text())["datasets"]
CLASS = "zebrafish_anatomy_ontology_class"
SDRF_HEADER = [
    *("Source Name", "Characteristics[developmental stage]", "Characteristics[individual]"),
    *("Protocol REF", "Protocol REF", "Scan Name", "Comment [ENA_RUN]"),
]


def md5(content):
    return hashlib.md5(content).hexdigest()


def tsv(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


def zipped_h5ad(obs, var, counts):
    matrices = {"X": np.log1p(counts), "layers/counts": counts}
    h5ad = count_files.old_h5ad(io.BytesIO(), obs, var, matrices)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("release.h5ad", h5ad.getvalue())
    return content.getvalue()


def publish_article(server, address, files):
    server.serve(f"{address}/files?page_size=1000", json.dumps(files).encode())
    server.serve(f"{address}/files", json.dumps(files[:10]).encode())
    return server.serve(address, json.dumps({"files": files[:10]}).encode())


def publish_atlas(server, simulated):
    settings, data = BUILT_IN["zebrahub"], ad.read_h5ad(simulated / "atlas.h5ad")
    counts, obs = data.X.toarray(), data.obs.astype(str)
    var = data.var.assign(nc=np.arange(data.n_vars) >= data.n_vars - 2)

    def release(rows, labels):
        cells = obs.loc[rows, ["timepoint", "fish"]].assign(**{CLASS: obs[labels]})
        return zipped_h5ad(cells, var, counts[rows])

    bodies = {settings["counts"]["url"]: release(np.ones(len(obs), dtype=bool), "domain")}
    for file in settings["cell_type_files"]:
        at_time = (obs["timepoint"] == file["name"].removesuffix(".h5ad.zip")).to_numpy()
        bodies[file["url"]] = release(at_time, "cell_type")
    for url, body in bodies.items():
        faults = (202, 403, "cut", body[::-1]) if url == settings["counts"]["url"] else ()
        server.serve(url, body, *faults)
    files = [
        {"id": int(Path(url).name), "size": len(body), "computed_md5": md5(body)}
        for url, body in bodies.items()
    ]
    publish_article(server, settings["counts"]["listing"], files)


def publish_gene_sets(server, simulated):
    human, zebrafish = BUILT_IN["zebrahub"]["gene_sets"].values()
    lines = (simulated / "gene_sets.gmt").read_text().splitlines()
    sets = {f"GO:9{n:06}": line.split("\t") for n, line in enumerate(lines)}
    library = [[name, "", *map(str.upper, genes), ""] for name, _, *genes in sets.values()]
    server.serve(human["url"], tsv(*library), WEB_PAGE)

    stanza = "[Term]\nid: {}\nname: {}\nnamespace: {}\n\n"
    terms = [stanza.format(term, name, "biological_process") for term, (name, *_) in sets.items()]
    terms.append(stanza.format("GO:0003700", "transcription factor", "molecular_function"))
    server.serve(zebrafish["ontology"], "".join(["format-version: 1.2\n\n", *terms]).encode())
    factors = (simulated / "transcription_factors.txt").read_text().split()
    pairs = [(gene, term) for term, (_, _, *genes) in sets.items() for gene in genes]
    pairs += [(gene, "GO:0003700") for gene in factors]
    rows = [
        ["ZFIN", "id", gene, "involved_in", term, "ref", "IEA", "", "P"] for gene, term in pairs
    ]
    server.serve(zebrafish["annotations"], gzip.compress(tsv(["!gaf-version: 2.2"], *rows)))


def publish_reads(server, cells, folder, *, header=SDRF_HEADER):
    """`cells` has the columns cell, embryo, stage and fastq_1, whose paths start at `folder`."""
    archive = BUILT_IN["phallusia"]["archive"]
    for number, accession in enumerate(archive["accessions"]):
        samples, report = [header], [["fastq_md5", "run_accession", "fastq_bytes", "fastq_ftp"]]
        for cell in cells.iloc[number :: len(archive["accessions"])].itertuples():
            run, body = f"ERR{cell.Index}", (folder / cell.fastq_1).read_bytes()
            url = f"https://ftp.sra.ebi.ac.uk/vol1/fastq/{run}/{run}.fastq.gz"
            local = server.serve(url, body, *{0: [429], 1: ["cut"]}.get(cell.Index, []))
            stage = f"{cell.stage}-cell stage"
            samples.append([cell.cell, stage, cell.embryo, "P-1", "P-2", f"{run}.fastq.gz", run])
            report.append([md5(body), run, len(body), local.removeprefix("http://")])
        study = f"ERP00000{number}"
        idf = tsv(["MAGE-TAB Version", "1.1"], ["Comment[SecondaryAccession]", study])
        server.serve(archive["sdrf"].format(accession=accession), tsv(*samples))
        server.serve(archive["idf"].format(accession=accession), idf)
        server.serve(archive["report"].format(accession=study), tsv(*report), 204, tsv(report[0]))


def publish_transcriptome(server, fasta, organism):
    """As a TSA set, so that the study's own list of sequences is empty."""
    settings = BUILT_IN["phallusia"]
    study, archive = settings["transcriptome"]["study"], settings["archive"]
    lines = [
        f">ENA|{line.split('|')[1]}|{line[1:].split('|')[0]} TSA: {organism}"
        if ">" in line
        else line
        for line in fasta.splitlines()
    ]
    url = server.serve(
        "https://ftp.ebi.ac.uk/set.fasta.gz", gzip.compress("\n".join(lines).encode())
    )
    report = tsv(["accession", "set_fasta_ftp"], ["set", url.removeprefix("http://")])
    server.serve(archive["sequences"].format(accession=study), b"")
    server.serve(archive["tsa_sets"].format(accession=study), report)


def publish_embryos(server, folder, dataset):
    simulated = folder / "results" / dataset / "simulated"
    publish_reads(server, pd.read_csv(simulated / "read_cells.tsv", sep="\t"), folder)
    fasta = (simulated / "transcriptome.fa").read_text()
    publish_transcriptome(server, fasta, BUILT_IN["phallusia"]["transcriptome"]["organism"])


def on_loopback(server, name, **changes):
    """A built-in dataset whose every address leads to the server."""
    settings = server.redirected(BUILT_IN[name]) | {"extends": name, "download": {"wait_s": 0}}
    if "archive" in settings:
        settings["archive"] |= {"scheme": "http"} | changes.pop("archive", {})
    for key, value in changes.items():
        settings[key] = settings.get(key, {}) | value if isinstance(value, dict) else value
    return settings
