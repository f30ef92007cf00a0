import os
import shutil
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from kafka_lab.errors import BadInput
from kafka_lab.services import java

MAIN = """\
/* package wrong; */
package shop.billing; // Not in a folder of that name.

public class Main {
    public static void main(String[] args) throws Exception {
        var resource = new String(Main.class.getResourceAsStream("/application.properties").readAllBytes());
        var library = org.apache.kafka.streams.StreamsConfig.class.getSimpleName();
        System.out.println(String.join("|", Word.TEXT, resource, library, String.join(",", args)));
    }
}
"""


def write_program(folder, word):
    folder.mkdir(exist_ok=True)
    (folder / "Main.java").write_text(MAIN)
    (folder / "Word.java").write_text(f'package shop.billing; class Word {{ static String TEXT = "{word}"; }}')
    (folder / "application.properties").write_text("a=1")
    return folder


def output(command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@pytest.mark.full
def test_sources_are_compiled_once_for_each_content(tmp_path):
    folder, word = write_program(tmp_path / "my service", "first"), uuid.uuid4().hex
    arguments = ["Main.java", "Word.java", "--flag", "Other.java"]
    assert output(java.command("streams", arguments, folder)) == "first|a=1|StreamsConfig|--flag,Other.java"
    assert len(list(folder.iterdir())) == 3

    write_program(folder, word)
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda _: java.command("streams", arguments, folder), range(2))
    assert one == other
    assert output(one).startswith(f"{word}|")

    steps = []
    java.command("streams", arguments, write_program(tmp_path / "copy", word), lambda text, _: steps.append(text))
    assert steps == []
    shutil.rmtree(one[one.index("-cp") + 1].split(os.pathsep)[-2])


def test_the_framework_is_loaded_from_the_class_archive(tmp_path):
    program, *rest = java.command("streams", ["Main.java", "Word.java"], write_program(tmp_path, "first"))
    assert "streams.StreamsConfig source: shared objects file" in output([program, "-Xlog:class+load", *rest])


@pytest.mark.full
def test_a_compile_error_names_its_line_and_is_not_cached(tmp_path):
    (tmp_path / "Main.java").write_text("class Main {\n    int cents = price;\n}\n")
    for _ in range(2):
        with pytest.raises(BadInput, match=r"(?s)does not compile.*Main.java \(at line 2\).*price cannot be resolved"):
            java.command("streams", ["Main.java"], tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the source files"),
        (["--flag", "Main.java"], "Name the source files"),
        (["Absent.java"], "Cannot read .*Absent.java"),
        (["Main.java"], "Main.java has no class Main"),
    ],
)
def test_wrong_arguments_are_bad_input(tmp_path, arguments, message):
    (tmp_path / "Main.java").write_text("class Other {}")
    with pytest.raises(BadInput, match=message):
        java.command("streams", arguments, tmp_path)
