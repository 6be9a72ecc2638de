"""Encode texts or photos with PyTorch, to check and time cityvec's encoders against.

Reads a JSON list of jobs on standard input and writes a JSON list of results. A job has a
"model" and either "texts" (with "cls", "unit" and "max_tokens") or "photos", a list of paths. A
result has "vectors", "seconds" spent after loading and, for texts, "tokens". A job with
"tokens_only" loads no weights. A job with "save_to" first writes a tiny random BERT there, in the
older format of pytorch_model.bin and vocab.txt, and uses that.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image, ImageOps

Job = dict[str, Any]
BATCH = 32


def save_tiny_bert(folder: Path, texts: list[str]) -> None:
    letters = sorted(set("".join(texts).lower()) - set(" \t\r\n"))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    vocabulary += ["##" + letter for letter in letters]
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    config = transformers.BertConfig()
    config.update({"vocab_size": len(vocabulary), "hidden_size": 24, "intermediate_size": 40})
    config.update({"num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3})
    config.save_pretrained(folder)
    torch.manual_seed(0)
    weights = transformers.BertForPreTraining(config).state_dict()
    for name, weight in weights.items():
        if weight.dim() == 2:  # transposed views, as a conversion from TensorFlow leaves them
            weights[name] = weight.T.contiguous().T
    torch.save(weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)


def encode_texts(job: Job) -> Job:
    tokenizer = transformers.AutoTokenizer.from_pretrained(job["model"])
    model = None if job.get("tokens_only") else transformers.AutoModel.from_pretrained(job["model"])
    start = time.perf_counter()
    tokens = tokenizer(job["texts"], truncation=True, max_length=job["max_tokens"])["input_ids"]
    if model is None:
        return {"tokens": tokens}
    vectors = torch.empty(len(tokens), model.config.hidden_size)
    order = sorted(range(len(tokens)), key=lambda i: len(tokens[i]))
    size = job.get("batch") or BATCH
    for first in range(0, len(order), size):
        rows = order[first : first + size]
        batch = tokenizer.pad({"input_ids": [tokens[i] for i in rows]}, return_tensors="pt")
        states = model(**batch).last_hidden_state
        mask = batch["attention_mask"].unsqueeze(-1)
        vectors[rows] = states[:, 0] if job.get("cls") else (states * mask).sum(1) / mask.sum(1)
    if job.get("unit"):
        vectors = torch.nn.functional.normalize(vectors)
    return {"tokens": tokens, "seconds": time.perf_counter() - start, "vectors": vectors.tolist()}


def photo_model(name: str) -> Callable[[list[Image.Image]], Any]:
    model = transformers.AutoModel.from_pretrained(name)
    processor = transformers.AutoImageProcessor.from_pretrained(name)

    def encode(images: list[Image.Image]) -> Any:
        output = model(**processor(images, return_tensors="pt"))
        if model.config.model_type == "vit":
            return output.last_hidden_state[:, 0]
        return output.pooler_output.flatten(1)

    return encode


def encode_photos(job: Job) -> Job:
    encode = photo_model(job["model"])
    start = time.perf_counter()
    vectors = []
    for first in range(0, len(job["photos"]), BATCH):
        images = [Image.open(path) for path in job["photos"][first : first + BATCH]]
        vectors += encode([ImageOps.exif_transpose(i).convert("RGB") for i in images]).tolist()
    return {"seconds": time.perf_counter() - start, "vectors": vectors}


def main() -> None:
    results = []
    with torch.inference_mode():
        for job in json.load(sys.stdin):
            if job.get("save_to"):
                save_tiny_bert(Path(job["save_to"]), job["texts"])
            results.append(encode_photos(job) if job.get("photos") else encode_texts(job))
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
