"""Approximate searches in several threads, while a writer replaces and merges the vectors."""

import threading
from concurrent.futures import ThreadPoolExecutor

import lucenepy as lp
from tests.support.indexes import add_documents
from tests.support.vectors import create_config, create_documents, draw_vectors, search_nearest


def test_searches_see_one_commit_while_its_files_are_merged_away(tmp_path, small_threshold):
    index = add_documents(
        lp.Index.create(tmp_path, create_config(8)), create_documents(draw_vectors(1400, 8))
    )
    first_searcher, first_files = index.searcher(), set(tmp_path.glob("*.vec"))
    target, is_finished = draw_vectors(1, 8, seed=1)[0], threading.Event()
    expected = search_nearest(index, target, 10)

    def search_until_finished():
        while not is_finished.wait(0.005):
            assert search_nearest(first_searcher, target, 10) == expected
            assert len(set(search_nearest(index, target, 10, filter="-colour:red"))) == 10

    with ThreadPoolExecutor(3) as executor:
        futures = [executor.submit(search_until_finished) for _ in range(3)]
        try:
            with index.writer() as writer:
                for step in range(8):
                    writer.add_all(
                        create_documents(draw_vectors(350, 8, step + 2), step % 4 * 350), update=True
                    )
                    writer.commit()
        finally:
            is_finished.set()
        for future in futures:
            future.result()
    assert first_files.isdisjoint(tmp_path.glob("*.vec"))
    assert search_nearest(first_searcher, target, 10) == expected
    assert (len(index), lp.check_index(tmp_path).problems) == (1400, ())
