ARG BASE=debian:bookworm-slim

FROM ${BASE} AS jars
RUN apt-get update \
    && apt-get install -y --no-install-recommends default-jdk-headless gcc libc6-dev maven \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY pom.xml ./
COPY shared-crypto/pom.xml shared-crypto/
COPY shared-rtp/pom.xml shared-rtp/
COPY shared-io/pom.xml shared-io/
COPY server/pom.xml server/
COPY client/pom.xml client/
COPY netem/pom.xml netem/
COPY tools/pom.xml tools/
COPY tools/bench/pom.xml tools/bench/
# A build without sources fetches every dependency and plugin, into a layer that edits leave alone.
RUN mvn --batch-mode --quiet -Dmaven.test.skip package && rm -rf ./*/target tools/bench/target
COPY shared-crypto/src/main shared-crypto/src/main
COPY shared-rtp/src/main shared-rtp/src/main
COPY shared-io/src/main shared-io/src/main
COPY server/src/main server/src/main
COPY client/src/main client/src/main
COPY netem/src/main netem/src/main
COPY tools/src/main tools/src/main
COPY tools/bench/src/main tools/bench/src/main
RUN mvn --batch-mode --quiet -Dmaven.test.skip package \
    && mkdir /jars \
    && for jar in ./*/target/*-all.jar tools/bench/target/*-all.jar; do \
        mv "$jar" "/jars/$(basename "$jar" -all.jar).jar"; \
    done \
    && java -jar /jars/tools.jar catalogue >/jars/catalogue.json
COPY scripts/build-native scripts/
# On a CPU that it does not know, all else still works.
RUN bash scripts/build-native /jars/native.so \
    || echo "it could not be built for this CPU" >/jars/native.txt

FROM ${BASE} AS runtime
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        default-jre-headless ffmpeg iptables libopus0 openssl pari-gp pari-seadata python3 \
        python3-venv \
    && rm -rf /var/lib/apt/lists/*
# Debian 12's own tc cannot seed netem. Its backport can, and is on the mirror that apt uses.
RUN apt-get update \
    && mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1) \
    && backports=$(. /etc/os-release && echo "$VERSION_CODENAME-backports") \
    && echo "deb $mirror $backports main" >/etc/apt/sources.list.d/backports.list \
    && apt-get update \
    && apt-get install -y --no-install-recommends --target-release "$backports" iproute2 \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/curvecall
COPY pyproject.toml hatch_build.py ./
# Empty packages stand in for ours, so that edits leave the layer of dependencies alone.
# ViSQOL brings libsvm, which comes only as C++ source.
RUN for package in runner/curvecall analysis/curvecall_analysis netem/curvecall_netem \
        curves/curvecall_curves; do \
        mkdir -p "$package" && touch "$package/__init__.py"; \
    done \
    && python3 -m venv .venv \
    && apt-get update \
    && apt-get install -y --no-install-recommends g++ \
    && .venv/bin/pip install --no-cache-dir --editable '.[visqol]' \
    && apt-get purge -y --auto-remove g++ \
    && rm -rf /var/lib/apt/lists/*
# Only for the service `browser`. Docker forbids the namespaces of Chromium's own sandbox, and this
# Chromium opens no page but ours.
ARG WITH_BROWSER=
RUN if [ -n "$WITH_BROWSER" ]; then \
        apt-get update \
        && apt-get install -y --no-install-recommends chromium clang lld \
        && rm -rf /var/lib/apt/lists/* \
        && echo 'export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"' >/etc/chromium.d/container \
        && .venv/bin/pip install --no-cache-dir --editable '.[browser]'; \
    fi
COPY shared-crypto/src/main/c shared-crypto/src/main/c
COPY media-samples media-samples
COPY netem/curvecall_netem netem/curvecall_netem
COPY analysis/curvecall_analysis analysis/curvecall_analysis
COPY curves/curvecall_curves curves/curvecall_curves
COPY runner/curvecall runner/curvecall
COPY --from=jars /jars build/jars
# The services run as other users, who cannot save compiled modules, and must read these
# whatever the umask of the clone was.
RUN .venv/bin/python -m compileall -q netem analysis curves runner \
    && chmod -R a+rX shared-crypto media-samples netem analysis curves runner
ENV HOME=/tmp PYTHONUNBUFFERED=1 CURVECALL_IN_IMAGE=1
WORKDIR /project
ENTRYPOINT ["/opt/curvecall/.venv/bin/python", "-P", "-m", "curvecall._compose"]
