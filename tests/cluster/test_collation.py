import lucenepy as lp
from tests.support.cluster import create_index_directory


def test_shards_sort_and_page_by_collation(client, tmp_path):
    config = {"fields": {"id": {"type": "keyword", "collation": "sv"}}}
    directories = [
        create_index_directory(tmp_path / str(number), [{"id": name} for name in names], config)
        for number, names in enumerate([["Öberg", "adler", "Émile"], ["Zorn", "Åberg", "Berg"]])
    ]
    with lp.ClusterSearcher(client, directories) as searcher:
        first_page = searcher.search("id:[b TO *]", sort="id", limit=2)
        second_page = searcher.search("id:[b TO *]", sort="id", after=first_page.cursor)
        assert [hit["id"] for hit in [*first_page, *second_page]] == [
            "Berg",
            "Émile",
            "Zorn",
            "Åberg",
            "Öberg",
        ]
