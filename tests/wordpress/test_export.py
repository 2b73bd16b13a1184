"""Imports what a real WordPress exports."""

from datetime import UTC, datetime

import pytest
import requests

from articles.models import Article
from tests.articles.importing.steps import command, page_of

pytestmark = pytest.mark.real_servers

POSTS = r"""
wp_set_current_user(1);
update_option('timezone_string', 'Asia/Shanghai');
$add = fn($title, $text, $more = []) => wp_insert_post(
    $more + ['post_title' => $title, 'post_content' => $text, 'post_status' => 'publish']
);
$picture = wp_insert_attachment(['post_title' => 'Pot', 'post_mime_type' => 'image/jpeg'], '2026/01/pot.jpg');
$classic = $add(
    '春天的绿茶 & 茶壶',
    "<strong>注意：</strong>第一段\n第二行\n\n第二段 ]]> 🍵\n\n[gallery ids=\"$picture\"]",
    ['post_date' => '2026-01-02 11:04:05', 'post_excerpt' => '一篇样例', 'tags_input' => ['茶']]
);
update_post_meta($classic, '_thumbnail_id', $picture);
wp_insert_comment(['comment_post_ID' => $classic, 'comment_author_email' => 'guest@example.com']);
$add('Blocks', '<!-- wp:heading --><h2>Leaves</h2><!-- /wp:heading -->

<!-- wp:list --><ul><!-- wp:list-item --><li>Green</li><!-- /wp:list-item -->

<!-- wp:list-item --><li>Black</li><!-- /wp:list-item --></ul><!-- /wp:list -->

<!-- wp:latest-posts /-->');
$add('Private', 'Hidden.', ['post_status' => 'private']);
$add('Password', 'Hidden.', ['post_password' => 'tea']);
$add('Pending', 'Hidden.', ['post_status' => 'pending']);
$add('Future', 'Hidden.', ['post_date' => '2099-01-01 00:00:00']);
wp_trash_post($add('Trash', 'Hidden.'));
echo $add('草稿', 'Not yet.', ['post_status' => 'draft']);
"""


def test_an_export_then_a_later_one_then_the_feed(wordpress, db, tmp_path):
    draft = int(wordpress.php(POSTS))
    printed = command(tmp_path, wordpress.export())
    ours = Article.objects.exclude(slug="红茶")  # The plugin's test writes that one.
    assert dict(ours.values_list("slug", "status")) == {
        **dict.fromkeys(["春天的绿茶-茶壶", "blocks"], "published"),
        **dict.fromkeys(["private", "password", "pending", "future", "草稿"], "draft"),
    }
    classic = Article.objects.at_address(f"{wordpress.url}/春天的绿茶-茶壶/")
    assert (classic.title, classic.summary) == ("春天的绿茶 & 茶壶", "一篇样例")
    assert classic.published_at == datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)
    assert page_of(classic.slug) == (
        "<p><strong>注意：</strong>第一段<br>\n第二行</p>\n<p>第二段 ]]&gt; 🍵</p>\n"
        f'<p><img src="{wordpress.url}/wp-content/uploads/2026/01/pot.jpg" alt=""></p>\n'
    )
    assert page_of("blocks") == "<h2>Leaves</h2>\n<ul>\n<li>Green</li>\n<li>Black</li>\n</ul>\n"
    for words in ("Comments: 1", "Cover pictures: 1", "pages: 2", "trash: 1", "left out. (1)\n    Blocks"):
        assert words in printed

    wordpress.php(f"wp_update_post(['ID' => {draft}, 'post_status' => 'publish', 'post_content' => 'Now.']);")
    assert "Updated: 1\n" in command(tmp_path, wordpress.export())
    assert Article.objects.published().at_address(f"{wordpress.url}/草稿/").body == "Now."

    for feed in ("rss2", "atom"):
        assert "behind a password" in command(tmp_path, requests.get(f"{wordpress.url}/?feed={feed}").content)
        assert (ours.count(), ours.published().count()) == (7, 3)
