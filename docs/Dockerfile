# UNTESTED: this image has never been built. docs/security.md says how it is meant to be run.
FROM rust:1.95-bookworm AS build
COPY . /source
RUN /source/install.sh --prefix /opt/symbridge

FROM node:22-bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/symbridge/bin/symbridge /usr/local/bin/
ENV SYMBRIDGE_HOME=/home/node/symbridge
USER node
# The TypeScript and Python servers. Add the .NET SDK, or another toolchain, above this line.
RUN symbridge doctor --install
ENV SYMBRIDGE_AUTO_INSTALL=0
ENTRYPOINT ["symbridge", "serve", "--project", "/project", "--standalone", "--clean-env"]
