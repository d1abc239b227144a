# make          builds build/release/bin/spl
# make test     runs the tests; PRESET=asan or PRESET=tsan runs them under a sanitizer
# make test-integration  tests the database connectors against servers that it starts and stops
# make test-python  builds the Python package in build/release/python, and tests it
# make test-spark  tests it on a local Spark cluster
# make wheel    builds the Python wheel in dist/
# make jar      builds the JDBC driver in build/java; make test-java tests it
# make dist     builds the .deb, the jar and the wheel in dist/; make test-install tries them
# make studio   builds the workbench too, which needs Node.js; make test-studio tests it in Chromium
# make demo     loads a little TPC-H data and runs Q1
# make bench    measures us beside other engines; BENCH='--help' lists the options
# make stress   runs the tests of crashes and random changes at length, with 1,000 killed writers
# make fuzz     runs each fuzzer for FUZZ_SECONDS; FUZZ=fuzz_grid runs one
# make lint     checks formatting, types and layers; make format mends the formatting
# make reference  writes docs/functions.md from the functions' declarations
# Each first installs what it lacks, and says what.

PRESET ?= release
JOBS ?= $(shell nproc)
export VENV ?= build/venv
export MYSQL_PREFIX ?= build/mysql

BUILD := build/$(PRESET)
export SPL := $(abspath $(BUILD)/bin/spl)
# Lets ccache store objects that use a precompiled header.
export CCACHE_SLOPPINESS := pch_defines,time_macros
# Only for a new build folder: an existing one keeps its setting, and so its objects.
COLD_OPTIONS = $(if $(wildcard $(BUILD)/CMakeCache.txt),,-DPRECOMPILE_HEADERS=ON)
CPP_FILES = $(shell find src java python test -name '*.cpp' -o -name '*.h')

.PHONY: python test-python test-spark wheel stress fuzz all configure test test-integration demo bench lint format reference

all: configure
	cmake --build $(BUILD) --parallel $(JOBS)

configure:
	@scripts/setup.sh build $(if $(filter release,$(PRESET)),,clang)
	@cmake --preset $(PRESET) $(COLD_OPTIONS) --log-level=WARNING >/dev/null

test: configure
	@scripts/setup.sh test
	cmake --build $(BUILD) --parallel $(JOBS) --target tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error
	$(VENV)/bin/pytest

test-integration: configure
	@scripts/setup.sh test servers mysql
	cmake --build $(BUILD) --parallel $(JOBS) --target spl
	$(VENV)/bin/pytest -rs test/integration

WITH_PYTHON = cmake --log-level=WARNING -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python

python: configure
	@scripts/setup.sh python
	@$(WITH_PYTHON) $(BUILD) >/dev/null
	cmake --build $(BUILD) --parallel $(JOBS) --target _native spl

test-python: python
	@scripts/setup.sh test
	$(VENV)/bin/pytest test/python

# SPARK_TESTS= runs them all.
SPARK_TESTS ?= -k 'not tpch or q03 or q18 or q22'
test-spark: python
	@scripts/setup.sh test spark
	$(VENV)/bin/pytest test/spark $(SPARK_TESTS)

# auditwheel adds the system's libraries that it needs, so that it installs with nothing but pip.
wheel:
	@scripts/setup.sh build python wheel
	@$(MAKE) --no-print-directory all PRESET=release
	ESPLANADE_OBJECTS=$(abspath build/release) $(VENV)/bin/python -m build --wheel --no-isolation --outdir build/wheel/plain
	PATH="$(abspath $(VENV))/bin:$$PATH" auditwheel repair --exclude 'libarrow*' --exclude 'libparquet*' \
	  --wheel-dir dist build/wheel/plain/*.whl
	rm -r build/wheel/plain

# The JVM cannot load a sanitizer's build, so these take the release build.
MAVEN := mvn --batch-mode --quiet --file java/pom.xml -Dstyle.color=never
.PHONY: jar-contents jar test-java lint-java java-peers dist test-install

jar-contents:
	@scripts/setup.sh java
	@$(MAKE) --no-print-directory configure PRESET=release
	cmake --build build/release --parallel $(JOBS) --target jar_contents

jar: jar-contents
	$(MAVEN) package -Dmaven.test.skip

test-java: jar-contents
	$(MAVEN) test

lint-java:
	@scripts/setup.sh java
	$(MAVEN) checkstyle:check

java-peers:
	$(MAVEN) dependency:copy -Dartifact=org.duckdb:duckdb_jdbc:2.0.0.1 -DoutputDirectory=../build/java/peers

dist: studio-page jar wheel
	@scripts/setup.sh dist
	cpack --config build/release/CPackConfig.cmake -B dist
	rm -r dist/_CPack_Packages
	cp build/java/esplanade-jdbc-*.jar dist

test-install: dist
	@scripts/setup.sh test
	$(VENV)/bin/pytest -rs test/install

.PHONY: studio studio-page studio-packages test-studio lint-studio
NPM = PATH="$(abspath build/node/bin):$$PATH" npm --prefix studio

studio: all studio-page

studio-packages:
	@scripts/setup.sh node
	@[ studio/node_modules/.package-lock.json -nt studio/package-lock.json ] || $(NPM) ci --ignore-scripts

studio-page: studio-packages
	STUDIO_OUT=$(abspath $(BUILD))/share/esplanade/studio $(NPM) run --silent build

test-studio: configure studio-page
	@scripts/setup.sh browser
	cmake --build $(BUILD) --parallel $(JOBS) --target spl
	$(NPM) run --silent test

lint-studio: studio-packages
	$(NPM) run --silent lint

reference: all
	$(SPL) help --markdown >docs/functions.md

demo: all
	@scripts/setup.sh test
	@scripts/demo.sh

bench: all python studio-page jar java-peers
	@scripts/setup.sh test bench servers browser spark
	$(VENV)/bin/python -m bench $(BENCH)

stress: configure
	@scripts/setup.sh test
	cmake --build $(BUILD) --parallel $(JOBS) --target spl storage_test
	SPL_STRESS=40 $(BUILD)/bin/storage_test --gtest_brief=1
	SPL_STRESS=40 $(VENV)/bin/pytest test/command/test_kills.py

FUZZ ?= fuzz
FUZZ_SECONDS ?= 30
fuzz:
	@scripts/setup.sh build clang
	@cmake --preset fuzz -DFUZZ_SECONDS=$(FUZZ_SECONDS) --log-level=WARNING >/dev/null
	cmake --build build/fuzz --parallel $(JOBS) --target $(FUZZ)

# clang-tidy reads the asan build's commands, as that is the build that uses clang.
lint: lint-java
	@scripts/setup.sh build clang test python spark bench lint
	@echo clang-format && clang-format-19 --dry-run --Werror $(CPP_FILES)
	$(VENV)/bin/python scripts/check_layers.py
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	@$(MAKE) --no-print-directory configure PRESET=asan
	@$(WITH_PYTHON) build/asan >/dev/null
	cmake --build build/asan --parallel $(JOBS) --target standard_headers data_headers expr_headers
	@echo clang-tidy && $(VENV)/bin/python scripts/tidy.py --jobs $(JOBS) build/asan $(filter %.cpp,$(CPP_FILES))

format:
	@scripts/setup.sh clang lint
	@clang-format-19 -i $(CPP_FILES)
	$(VENV)/bin/ruff format
