import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.text.copies import wordings


def test_texts_have_one_wording_exactly_if_a_regular_expression_leaves_the_same_letters():
    rng, alphabet = np.random.default_rng(0), list("aAéÉжЖ好 \n\u00a0.’。7٣$😀😡")
    texts = pa.array(["".join(rng.choice(alphabet, rng.integers(7))) for _ in range(5000)])[7:]
    bare = pc.replace_substring_regex(pc.utf8_lower(texts), r"[\pP\pZ\pN\s]+", "").to_pylist()
    found = wordings(texts).tolist()
    assert len(set(found)) == len(set(bare)) == len(set(zip(found, bare, strict=True))) > 500
