import pytest
from openpyxl import Workbook


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "jobs.csv").write_bytes(text.encode(encoding))
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(*rows, change=lambda book: None):
        book = Workbook()
        for row in rows:
            book.active.append(row)
        change(book)
        book.save(tmp_path / "jobs.xlsx")
        return tmp_path / "jobs.xlsx"

    return save
