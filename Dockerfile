FROM python:3.12-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/memory-admin \
 && /opt/memory-admin/bin/pip install --no-cache-dir -c requirements.lock '.[postgres,oracle]'

FROM python:3.12-slim
COPY --from=build /opt/memory-admin /opt/memory-admin
RUN useradd --uid 10001 --create-home memory && install -d -o memory -m 700 /data /models
ENV PATH=/opt/memory-admin/bin:$PATH MEMORY_ADMIN_HOME=/data HF_HOME=/models MALLOC_ARENA_MAX=2
USER 10001
VOLUME ["/data", "/models"]
EXPOSE 8000
ENTRYPOINT ["memory-admin"]
CMD ["serve", "--host", "0.0.0.0"]
