"""Denoised co-expression, blended with the correlation of the model's predictions."""

import numpy as np
import torch
from sklearn.utils.extmath import randomized_svd

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.edges import Method
from embryome.atlas.networks.gene_vectors import by_products, standardised
from embryome.atlas.networks.method import MethodRecipe
from embryome.atlas.networks.methods.denoised import denoiser
from embryome.errors import InputError
from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import Encoder
from embryome.model.hardware import floats_to_device
from embryome.model.tokens import FIRST_GENE, Tokens

MODEL_SHARE = 0.25
# Predictions are smooth, so a sample of the cells and a few axes hold their correlations.
MOST_CELLS, AXES = 2000, 40


def by_blend(encoder: Encoder, tokens: Tokens) -> Method:
    if (levels := tokens.levels) is None:
        raise InputError(
            "network.method: `blend` needs a model that predicts hidden molecules, and this one "
            "was trained on masked tokens. Choose `denoised` or `attention`, or train with "
            "`training.task: hidden_molecules`."
        )
    denoised = denoiser(tokens)
    embeddings = np.zeros((len(tokens.ids), encoder.width), dtype=np.float32)

    @torch.no_grad()
    def predicted(cells: Ints, genes: Ints) -> Floats:
        if len(new := cells[~embeddings[cells].any(axis=1)]):
            embeddings[new] = cell_embeddings(encoder, tokens.ids[new], levels=levels[new])
        logits = encoder.molecule_logits(floats_to_device(embeddings[cells], encoder.device))
        shares = logits[:, FIRST_GENE:].float().softmax(dim=1).cpu().numpy()
        roots = standardised(np.sqrt(shares[:, genes - FIRST_GENE]))
        axes, sizes, _ = randomized_svd(roots, min(AXES, *roots.shape), n_iter=2, random_state=0)
        return axes * sizes

    def vectors(cells: Ints, genes: Ints) -> Floats:
        counted = denoised(cells, genes)
        sample = cells[np.linspace(0, len(cells) - 1, min(len(cells), MOST_CELLS)).astype(int)]
        # The model predicts every gene, but is trusted only as far as the gene is measured here.
        modelled = predicted(sample, genes) * np.linalg.norm(counted, axis=1, keepdims=True)
        return np.hstack([np.sqrt(1 - MODEL_SHARE) * counted, np.sqrt(MODEL_SHARE) * modelled])

    return by_products(vectors, tokens, encoder.device)


RECIPE = MethodRecipe(by_blend, reads_counts=True, uses_model=True)
