"""Files that ship with Stormdesk. README.md beside this file gives their sources and licences."""

from pathlib import Path

FOLDER = Path(__file__).parent
