"""Fine-tunes a pretrained network with PyTorch, to time cityvec's against.

Reads a JSON job on standard input: a "model", "steps", and one batch of "texts" (with "max_tokens") or of
"photos", a list of paths. Each step prepares the batch afresh, and contrasts its two halves by InfoNCE under
fused Adam, in float32, on a GPU if there is one. Batch norms keep their statistics. It prints its training
time last, which leaves out imports and loading.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
import transformers
from PIL import Image
from torch import Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def text_features(job: dict[str, Any], model: Any) -> Callable[[], Tensor]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(job["model"])
    model.train()

    def forward() -> Tensor:
        batch = tokenizer(job["texts"], truncation=True, max_length=job["max_tokens"], padding=True, return_tensors="pt").to(DEVICE)
        mask = batch["attention_mask"].unsqueeze(-1)
        return (model(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)

    return forward


def photo_features(job: dict[str, Any], model: Any) -> Callable[[], Tensor]:
    processor = transformers.AutoImageProcessor.from_pretrained(job["model"])
    model.eval()

    def forward() -> Tensor:
        batch = processor([Image.open(path).convert("RGB") for path in job["photos"]], return_tensors="pt")
        return model(**batch.to(DEVICE)).pooler_output.flatten(1)

    return forward


def main() -> None:
    job = json.load(sys.stdin)
    model = transformers.AutoModel.from_pretrained(job["model"]).to(DEVICE)
    forward = (photo_features if "photos" in job else text_features)(job, model)
    adam = torch.optim.Adam(model.parameters(), 1e-5, fused=True)
    began = time.perf_counter()
    for _ in range(job["steps"]):
        adam.zero_grad()
        first, second = F.normalize(forward()).chunk(2)
        loss = F.cross_entropy(first @ second.T / 0.1, torch.arange(len(first), device=DEVICE))
        loss.backward()
        adam.step()
    print(f"loss {loss.item():.3f}, seconds {time.perf_counter() - began:.2f}")


if __name__ == "__main__":
    main()
