import pytest

from reference_controller.runtime.cache import Cache
from reference_controller.runtime.objects import Key, KubeObject

KEY = Key("ns", "a")


def version(number, uid="first"):
    return KubeObject({"metadata": {"namespace": "ns", "name": "a", "uid": uid, "resourceVersion": number}})


@pytest.fixture
def cache():
    return Cache()


def test_a_late_watch_does_not_undo_our_own_write(cache):
    cache.learn(version(5))
    cache.watched(version(3))
    assert cache.get(KEY).version == 5


def test_a_late_reply_does_not_revive_a_deleted_object(cache):
    cache.watched(version(3))
    cache.watched(version(4), deleted=True)
    cache.learn(version(3))
    assert cache.get(KEY) is None


def test_late_news_does_not_revive_an_object_that_we_deleted(cache):
    cache.learn(version(3))
    cache.forget(version(3))
    cache.listed([version(3)], 3)
    cache.watched(version(4))
    assert cache.get(KEY) is None


def test_a_late_deletion_spares_a_namesake(cache):
    cache.learn(version(5, uid="second"))
    cache.watched(version(4), deleted=True)
    assert cache.get(KEY).uid == "second"


def test_a_list_drops_only_what_it_should_have_seen(cache):
    cache.learn(version(5))
    cache.listed([], 4)
    assert cache.get(KEY)
    cache.listed([], 6)
    assert cache.get(KEY) is None


def test_an_index_follows_changes(cache):
    cache.watched(version(1))
    by_uid = cache.index(lambda obj: [obj.uid])
    assert len(by_uid("first")) == 1
    cache.watched(version(2, uid="second"))
    assert (len(by_uid("first")), len(by_uid("second"))) == (0, 1)
