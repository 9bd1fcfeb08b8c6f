"""Tiny encoders in ONNX, each a table with one row for each word that it knows."""

import json

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

FLOAT, INT32, INT64 = 1, 6, 7
SYNONYMS = [
    ["[UNK]"],
    ["printer", "принтер", "drucker"],
    ["jammed", "заело", "klemmt"],
    ["invoice", "счет", "rechnung"],
    ["wrong", "неверный", "falsch"],
    ["сервер", "не", "отвечает", "用户无法登录系统", "لا", "أستطيع", "تسجيل", "الدخول"],
    ["в"],
]


def export(folder, width=16, inputs=(), integers=INT64, pooling=None, weights_beside=False, seed=0):
    """Writes one, and returns the vector of each word. Synonyms have the same."""
    rows = np.random.default_rng(seed).normal(size=(len(SYNONYMS), width)).astype(np.float32)
    rows[0] = 0
    vectors = {word: row for words, row in zip(SYNONYMS, rows, strict=True) for word in words}
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(vectors)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_padding(length=64, pad_id=1)
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    if pooling:
        (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))

    weights = np.array(list(vectors.values())).tobytes()
    held = [(9, weights)]
    if weights_beside:
        (folder / "model.onnx_data").write_bytes(weights)
        held = [(13, [(1, "location"), (2, "model.onnx_data")]), (14, 1)]
    graph = [
        (1, [(1, "table"), (1, "input_ids"), (2, "states"), (4, "Gather")]),
        (5, [(1, len(vectors)), (1, width), (2, FLOAT), (8, "table"), *held]),
        *((11, _tensor(name, integers)) for name in ("input_ids", *inputs)),
        (12, _tensor("states", FLOAT)),
    ]
    (folder / "model.onnx").write_bytes(_message([(1, 8), (7, graph), (8, [(2, 17)])]))
    return vectors


def _tensor(name, element):
    return [(1, name), (2, [(1, [(1, element)])])]


def _message(fields):
    """Protocol Buffers, from pairs of a value and its field's number in onnx.proto."""
    return b"".join(_field(*each) for each in fields)


def _field(number, value):
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = _message(value) if isinstance(value, list) else value
    data = data.encode() if isinstance(data, str) else data
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
