BIN := .venv/bin
# Environments and programs that only tests need.
ENVS ?= $(CURDIR)/.envs
PARALLEL := --numprocesses 2 --dist loadfile

.PHONY: demo test test-all test-clusters test-lowest test-second-opinion lint benchmarks \
	benchmark-second-opinion benchmark-bertopic setup

demo: setup
	$(BIN)/sdams demo

test: setup
	$(BIN)/pytest $(PARALLEL)

# Adds the kills, the full disk, the standalone cluster, Spark Connect, S3, the installs and a language model.
test-all: setup test-second-opinion $(ENVS)/minio/bin/minio $(ENVS)/llama/bin/llama-server
	PATH="$$PATH:$(ENVS)/minio/bin:$(ENVS)/llama/bin" $(BIN)/pytest -m "slow or not slow"

# Real HDFS, YARN and S3, on loopback. ONLY picks tests, as pytest's -k does.
test-clusters: setup $(ENVS)/minio/bin/minio
	scripts/clusters.sh "$(ENVS)/clusters"
	SDAMS_CLUSTER_ENV="$(ENVS)/clusters" PATH="$$PATH:$(ENVS)/minio/bin" \
		$(BIN)/pytest tests/clusters --verbose -k "$(ONLY)"

# On the lowest Python, Spark and packages that pyproject.toml claims.
test-lowest: setup
	scripts/lowest.sh "$(ENVS)/lowest"
	"$(ENVS)/lowest/bin/python" -m pytest $(PARALLEL)

test-second-opinion: setup
	scripts/torch.sh "$(ENVS)/torch"
	"$(ENVS)/torch/bin/python" -m pytest tests/serving/test_second_opinion.py

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# DATA is the folder that docs/data.md describes. ONLY picks benchmarks by name.
benchmarks: setup
	$(BIN)/python -m benchmarks --data "$(DATA)" $(ONLY)

benchmark-second-opinion: setup
	scripts/torch.sh "$(ENVS)/torch"
	"$(ENVS)/torch/bin/python" -m benchmarks --data "$(DATA)" second-opinion

benchmark-bertopic: setup
	scripts/bertopic.sh "$(ENVS)/bertopic"
	"$(ENVS)/bertopic/bin/python" -m benchmarks --data "$(DATA)" bertopic

setup:
	@scripts/setup.sh

$(ENVS)/llama/bin/llama-server:
	bash -c 'source scripts/conda.sh && conda_install "$(ENVS)/llama" "llama.cpp=*=cpu*"'

$(ENVS)/minio/bin/minio:
	bash -c 'source scripts/conda.sh && conda_install "$(ENVS)/minio" minio-server'
