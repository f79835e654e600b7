"""The `sdams` command, less the step that finds themes."""

import runpy

from sdams_spark.themes import training

if __name__ == "__main__":
    training.with_themes = lambda models, *_, **__: models  # type: ignore[assignment]
    runpy.run_module("sdams_spark", run_name="__main__")
