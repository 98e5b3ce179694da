# Built by `offline-agent setup`, which puts packages.txt and venv/ (the wheels of requirements.txt) beside it.
# Where no registry answers, BASE is a system made by bootstrap.sh, which has the packages already.
ARG BASE=debian:bookworm-slim
FROM $BASE

COPY packages.txt /opt/packages.txt
RUN packages=$(grep -v '^#' /opt/packages.txt) \
    && { dpkg -s $packages >/dev/null 2>&1 \
        || { apt-get update && apt-get install -y --no-install-recommends $packages; }; } \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* \
    && ln -s /usr /opt/python

COPY venv /opt/venv
ENV PATH=/opt/venv/bin:/usr/local/bin:/usr/bin:/bin
# The root is read-only at run time, so without this every import of pandas would compile it anew.
RUN python -m compileall -q -j0 --invalidation-mode=unchecked-hash /opt/venv/lib \
    && python -B -c "import chardet, docx, openpyxl, pandas, pi_heif, pypdf, pypdfium2, pytest" \
    && ORT_DISABLE_TELEMETRY=1 python -B -c "import matplotlib, onnxruntime, python_calamine, reportlab, striprtf"
