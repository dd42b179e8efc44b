# The image of the schedule, the Prefect server, the Dask scheduler and its workers, which must
# all run the same code. From the repository's root:  docker build -f infra/Dockerfile .
FROM python:3.11-slim-bookworm

# The CPU build of torch is gigabytes smaller. For a GPU, set this to https://pypi.org/simple.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/src/infra/requirements.txt
COPY infra/requirements.txt /src/infra/
RUN pip install --index-url "$TORCH_INDEX" --extra-index-url https://pypi.org/simple torch
COPY . /src
RUN pip install /src

# Any user can run it, so that the lake's files belong to the one that compose.yaml names.
ENV HOME=/tmp PREFECT_SERVER_ANALYTICS_ENABLED=false DO_NOT_TRACK=1 FLIGHTLAKE_LAKE=/lake
USER 1000:1000
WORKDIR /tmp
CMD ["flightlake", "--help"]
