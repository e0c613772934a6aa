"""Times semble on a folder. Arguments: the folder and a tokenizer.json. Reads lists of queries by name as JSON."""

import json
import logging
import sys
import tempfile
from time import perf_counter

import numpy
from model2vec import StaticModel
from semble import SembleIndex
from semble.index.dense import load_model
from semble.types import ContentType
from tokenizers import Tokenizer

# The width of semble's own model. Random rows cost the same time, and need no download.
WIDTH = 256


def timed(work):
    start = perf_counter()
    return work(), perf_counter() - start


folder, tokenizer_file = sys.argv[1:]
logging.disable(logging.WARNING)
tokenizer = Tokenizer.from_file(tokenizer_file)
tokenizer.no_padding()
tokenizer.no_truncation()
rows = numpy.random.default_rng(0).normal(size=(tokenizer.get_vocab_size(), WIDTH)).astype("float32")

with tempfile.TemporaryDirectory() as model:
    StaticModel(vectors=rows, tokenizer=tokenizer, normalize=True).save_pretrained(model)
    load_model(model)
    index, seconds = timed(lambda: SembleIndex.from_path(folder, content=list(ContentType), model_path=model))
    times = {
        name: [1000 * timed(lambda: index.search(query))[1] for query in queries]
        for name, queries in json.load(sys.stdin).items()
    }
    json.dump({"seconds": seconds, "files": index.stats.indexed_files, "chunks": index.stats.total_chunks, "times": times}, sys.stdout)
