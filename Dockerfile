FROM python:3.13-slim AS build
WORKDIR /build
COPY . .
RUN python -m venv /opt/pincite && /opt/pincite/bin/pip install --no-cache-dir .

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home pincite && install -d -o pincite -g pincite /home/pincite/.cache /home/pincite/keys
COPY --from=build /opt/pincite /opt/pincite
ENV PATH=/opt/pincite/bin:$PATH PINCITE_KEYS=/home/pincite/keys
USER 10001
WORKDIR /home/pincite
EXPOSE 8000
HEALTHCHECK --start-period=30s --timeout=10s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["pincite"]
CMD ["serve", "--host", "0.0.0.0", "--no-link"]
