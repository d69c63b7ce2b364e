# UNTESTED: this image has never been built. docs/security.md says how it is meant to be run.
FROM rust:1.95-bookworm AS build
COPY . /source
RUN /source/install.sh --prefix /opt/symbridge

FROM ubuntu:26.04
# Add the toolchains of other languages here.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git dotnet-sdk-10.0 nodejs npm \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/symbridge/bin/symbridge /usr/local/bin/
USER ubuntu
RUN symbridge doctor --install
ENV SYMBRIDGE_AUTO_INSTALL=0
ENTRYPOINT ["symbridge", "serve", "--project", "/project", "--standalone", "--clean-env"]
