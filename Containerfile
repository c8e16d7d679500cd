# One image for both processes: `serve` is the default command, and `worker` the other.

FROM docker.io/library/python:3.15-slim-trixie AS build
RUN pip install --no-cache-dir uv==0.14.1
ENV UV_PROJECT_ENVIRONMENT=/app UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /build

# The dependencies first, so that a change of code reuses their layer. py-rattler serves only `up`.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --no-install-package py-rattler --no-install-project
COPY README.md ./
COPY src src
RUN uv sync --locked --no-dev --no-install-package py-rattler --no-editable

FROM docker.io/library/python:3.15-slim-trixie
COPY --from=build /app /app
ENV PATH=/app/bin:$PATH HOST=0.0.0.0 PORT=8080 PYTHONUNBUFFERED=1
USER 10001:10001
EXPOSE 8080
# A worker has no port: turn this check off for it.
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen(f'http://127.0.0.1:{os.environ[\"PORT\"]}/health')"]
ENTRYPOINT ["bi-comercial"]
CMD ["serve"]
