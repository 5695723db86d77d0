"""Write references.json: what sentence-transformers makes of some texts, for the tests to compare with.

Run it in a virtual environment of its own, with `torch` and `sentence-transformers` installed.
"""

import base64
import json
from importlib.metadata import version
from pathlib import Path

from sentence_transformers import SentenceTransformer

TEXTS = [
    "We manage Python dependencies with uv.",
    "用户偏好使用 uv 管理 Python 依赖",
    "上次那个数据库方案最后选了什么？",
    "getUserId() reads user_id from /api/v1/users?limit=10 (C++, pre-commit)",
    "ＡＰＩ　统一走　／ａｐｉ／ｖ１ ①②ﬁ",
    "Đà Nẵng 咖啡 🎉",
    "デプロイは木曜日です。 배포는 목요일입니다.",
    "Мы выбрали PostgreSQL. اخترنا قاعدة البيانات",
    "def main():\n\tif  x:\r\n\n        return None",
    "unknown 𓀀𓀁 signs 𒀀",
    "a",
    "",
    "The release train leaves on Thursday, 发布列车周四出发。" * 40,
]
MODELS = {
    "ibm-granite/granite-embedding-107m-multilingual": TEXTS,
    "sentence-transformers/all-MiniLM-L6-v2": [TEXTS[0], TEXTS[3], TEXTS[-1]],
}


def references(name: str, texts: list[str]) -> list[dict[str, str]]:
    model = SentenceTransformer(name, device="cpu").float()
    vectors = model.encode(texts, normalize_embeddings=True, batch_size=1)
    tokens = model.tokenizer(texts, truncation=True, max_length=model.max_seq_length)["input_ids"]
    return [
        {
            "text": text,
            "tokens": " ".join(map(str, ids)),
            "float16": base64.b64encode(vector.astype("<f2").tobytes()).decode(),
        }
        for text, ids, vector in zip(texts, tokens, vectors, strict=True)
    ]


if __name__ == "__main__":
    content = {
        "made_with": {package: version(package) for package in ("sentence-transformers", "torch")},
        **{name: references(name, texts) for name, texts in MODELS.items()},
    }
    text = json.dumps(content, ensure_ascii=False, indent=1)
    Path(__file__).with_name("references.json").write_text(text + "\n", encoding="utf-8")
