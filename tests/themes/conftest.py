import pytest

from sdams_spark.settings.sections import EncoderSettings
from sdams_spark.themes.encoder import encoder_for


@pytest.fixture(scope="session")
def encoder():
    if not (found := encoder_for("en", EncoderSettings())):
        pytest.skip("`sdams download` has not fetched the encoder")
    return found
