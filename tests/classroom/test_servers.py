from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from benchmarks.classroom_client import ClassTab, HttpTransport
from benchmarks.processes import run_orthofit

STUDENT_COUNT = 12


@pytest.mark.postgres
def test_two_servers_share_a_class_and_keep_it_when_one_stops(postgres_url, tmp_path):
    def start_server(stack, name):
        env = {"ORTHOFIT_DATABASE_URL": postgres_url, "ORTHOFIT_STORE": str(tmp_path / name)}
        return stack.enter_context(run_orthofit(env=env))[0]

    with ExitStack() as first_server, ExitStack() as second_server:
        urls = [start_server(first_server, "first"), start_server(second_server, "second")]
        teacher = ClassTab(HttpTransport(urls[0]), "lessons?lesson=3").start_class()
        teacher.send_gesture("collect", values=["a", "b"])
        teacher.send_changes({"page": "lessons", "lesson": 3})

        def run_student(index):
            student = ClassTab(HttpTransport(urls[index % 2])).join_class(teacher.code)
            student.send_gesture("submit_row", values=[str(50 + index), str(60 + index % 5)])
            return student.press_button("Cloud A").press_button(f"Cloud {'ABC'[index % 3]}")

        with ThreadPoolExecutor(STUDENT_COUNT) as executor:
            students = list(executor.map(run_student, range(STUDENT_COUNT)))
        first_server.close()

        teacher.transport = HttpTransport(urls[1])
        assert teacher.poll_status()
        assert teacher.get_count("class-size") == STUDENT_COUNT
        assert teacher.press_button("Reveal").get_vote_counts() == [STUDENT_COUNT // 3] * 3
        teacher.send_gesture("show_data")
        students[1].refresh_page()
        assert f"{STUDENT_COUNT} points" in students[1].reply["slots"]["stage"]
