# Tools, and the test model, are installed here. scripts/setup says what each target needs.
export GLASSLOOP_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/glassloop
export PATH := $(GLASSLOOP_CACHE)/bin:$(GLASSLOOP_CACHE)/rust/bin:$(PATH)
# Some makes look a command up in their own PATH unless a shell is named.
SHELL := /usr/bin/env bash
# Keeps the builder's folder names out of the site, where they would be part of panic messages.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS := --remap-path-prefix=$(or $(CARGO_HOME),$(HOME)/.cargo)/registry/src=
PORT ?= 8000

.PHONY: run dev dist dist-dev package test test-quick test-native lint bench screenshots record recordings

run:
	scripts/setup build
	trunk serve --port $(PORT)

# As run, with a larger and slower build that follows an edit in seconds.
dev:
	scripts/setup build
	trunk serve --port $(PORT) --release=false

dist:
	scripts/setup build
	trunk build

# The development build in dist/, to run single browser tests against.
dist-dev:
	scripts/setup build
	trunk build --release=false

# The site with its licences, ready for any static host.
package: dist
	python3 scripts/package.py dist glassloop.zip

test-native:
	scripts/setup build
	cargo test --locked --workspace

# Everything except the tests that need Firefox, WebKit or a real model.
test-quick: test-native dist
	scripts/setup browser
	npx playwright test --project=page

test: test-quick
	scripts/setup firefox webkit model
	npx playwright test --project=firefox
	npx playwright test --project=webkit
	npx playwright test --project=model

lint:
	scripts/setup build lint
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	cargo clippy --locked --workspace --target wasm32-unknown-unknown -- --deny warnings
	npx biome ci --error-on-warnings
	npx tsc
	$(GLASSLOOP_CACHE)/python-lint/bin/ruff check
	$(GLASSLOOP_CACHE)/python-lint/bin/ruff format --check
	$(GLASSLOOP_CACHE)/python-lint/bin/mypy
	shellcheck $(filter-out %.py,$(wildcard scripts/*)) .ci/run

bench: dist
	scripts/setup browser peers model
	npx playwright test --project=bench

# Redraws docs/screenshot.png, and puts the other sizes and themes in test-results/.
screenshots: dist
	scripts/setup browser
	npx playwright test --project=screenshots

# Records the runs that the evidence links are scored on. New runs need new labels: see tests/evidence/README.md.
record: dist
	scripts/setup browser model
	npx playwright test --project=record

# Records the lessons' labs with a real model, through the authoring page. Only what is missing or out of date is recorded.
recordings: dist
	scripts/setup browser model
	npx playwright test --project=recordings
