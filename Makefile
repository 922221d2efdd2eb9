# The modules of the repository: the product, the Cayley backend, and the generator of the vector kernels.
MODULES := . query/cayley internal/vec/gen
FUZZTIME ?= 2m
export PATH := $(PATH):$(CURDIR)/.tools/lint/bin

.PHONY: build test test-long fuzz lint generate profile bench bench-all bench-quality bench-recommend bench-mixing bench-peers bench-plm bench-paper bench-models bench-scale bench-names bench-live bench-ranks

build:
	CGO_ENABLED=0 go build -trimpath -pgo cmd/kithdb/default.pgo -o bin/ ./cmd/...

# Tests that lack a public file, a program or the time are skipped, and counted at the end in a line for each lack.
# DEPTH= runs them at full depth, as CI does.
DEPTH ?= -short
# A profile-guided build compiles every package once more, which no check needs.
test lint: export GOFLAGS := $(GOFLAGS) -pgo=off
test:
	@skips=$$(mktemp); export KITHDB_SKIPS=$$skips; \
	go test -vet=off -count=1 -timeout 20m $(DEPTH) ./... && go -C query/cayley test -vet=off -count=1 $(DEPTH) ./...; status=$$?; \
	sort $$skips | uniq -c | sed -E 's/^ *([0-9]+) /skipped \1 for lack of /'; rm $$skips; exit $$status

test-long:
	go test -count=1 -timeout 1h -run Kill . -kills 200
	go test -count=1 -run Clients ./query/web -load 30s
	go test -count=1 -race -timeout 1h ./query/... ./storage ./internal/... ./algos/engine
	go test -count=1 -race -timeout 1h -run 'ThreadsChange|RanksChange|RanksWithSpilled|SmallBudget' .

fuzz:
	@for package in ./index/format ./internal/ident; do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s $$package || exit; \
		done; \
	done

# The linter includes go vet, so the tests leave that out. Code for macOS is only checked, so it is not optimised.
lint: query/web/node_modules
	@for module in $(MODULES); do (cd $$module && golangci-lint run) || exit; done
	GOOS=darwin GOARCH=arm64 go build -gcflags='all=-N -l' ./internal/... ./storage
	npm --prefix query/web run --silent check
	ruff check --no-cache bench
	mypy --strict --ignore-missing-imports --cache-dir /dev/null bench

query/web/node_modules: query/web/package-lock.json
	npm --prefix query/web ci
	touch $@

generate: query/web/node_modules
	go generate ./internal/vec
	npm --prefix query/web run vendor

# The compiler inlines what this profile shows to be hot. go install looks for it beside each command, and a module
# cannot hold a symbolic link, so kithdb-mpi has a copy.
profile:
	@folder=$$(mktemp -d); go test -c -trimpath -o $$folder . && \
	KITHDB_SHARED=$${KITHDB_SHARED:-../shared} $$folder/kithdb.test -test.run '^$$' -test.bench Discover -test.benchtime 1x -test.cpuprofile cmd/kithdb/default.pgo && \
	cp cmd/kithdb/default.pgo cmd/kithdb-mpi/; \
	status=$$?; rm -r $$folder; exit $$status

bench: build
	go run ./bench $(BENCHFLAGS) own

bench-all: build .tools/peers
	go -C query/cayley build -o ../../bin/ ./cmd/...
	go run ./bench $(BENCHFLAGS) all

bench-peers bench-plm bench-mixing: bench-%: build .tools/peers
	go run ./bench $(BENCHFLAGS) $*

bench-quality bench-recommend bench-paper bench-models bench-scale bench-names bench-live: bench-%: build
	go run ./bench $(BENCHFLAGS) $*

# Here the benchmark is itself a rank, so it is built as the commands are.
bench-ranks: build
	CGO_ENABLED=0 go run -trimpath -pgo cmd/kithdb/default.pgo ./bench $(BENCHFLAGS) ranks

.tools/peers:
	micromamba create -y -q -p $(CURDIR)/$@ -c conda-forge python-igraph=1.0 networkit=11.2 graph-tool-base=2.98
