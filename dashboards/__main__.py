from pathlib import Path

from dashboards.boards import render

for name, document in render().items():
    Path(__file__).with_name(name).write_text(document)
