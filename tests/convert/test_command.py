import json

from typer.testing import CliRunner

from lucenepy.cli.app import app


def test_redirected_yaml_is_utf8_in_any_locale(tmp_path):
    (tmp_path / "index.json").write_text(
        json.dumps({"analyzer": {"a": {"type": "stop", "stopwords": ["é"]}}})
    )
    result = CliRunner(charset="latin-1").invoke(app, ["convert", str(tmp_path / "index.json")])
    assert "[é]" in result.stdout_bytes.decode("utf-8")
