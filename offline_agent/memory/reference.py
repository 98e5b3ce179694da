"""A program that embeds with sentence-transformers: a JSON list of texts a line in, their vectors or a fault out."""

import json
import sys


def main(folder: str) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    try:
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(folder, device="cpu", local_files_only=True)
        for line in sys.stdin:
            print(json.dumps(model.encode(json.loads(line)).tolist()), file=replies, flush=True)
    except Exception as error:
        print(json.dumps(f"{type(error).__name__}: {error}"[:200]), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
