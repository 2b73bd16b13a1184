<?php
/** Vouches for the signed-in user, only ever in answers that no cache keeps. */

namespace Readingsite;

defined('ABSPATH') || exit;

// It tells vouch.js that asking is worth while, so that a crowd of visitors never starts PHP. It proves nothing.
const HINT = 'readingsite_signed_in';

function base64url(string $bytes): string
{
    return rtrim(strtr(base64_encode($bytes), '+/', '-_'), '=');
}

function assertion(): string
{
    $user = wp_get_current_user();
    $claims = [
        'iss' => setting('host'),
        'sub' => (string) $user->ID,
        'name' => wp_specialchars_decode($user->display_name, ENT_QUOTES),
        'exp' => time() + 300,
        'jti' => bin2hex(random_bytes(16)),
    ];
    $signed = base64url('{"alg":"HS256","typ":"JWT"}') . '.' . base64url(wp_json_encode($claims));
    return $signed . '.' . base64url(hash_hmac('sha256', $signed, setting('secret'), true));
}

function forbid_caching(): void
{
    // As a filter, since WordPress sends its own weaker header again as it ends the answer.
    add_filter('nocache_headers', fn($headers) => ['Cache-Control' => 'no-store, private'] + $headers);
    nocache_headers();
}

function set_hint(bool $signed_in): void
{
    if ($signed_in !== isset($_COOKIE[HINT]) && !headers_sent()) {
        setcookie(HINT, '1', $signed_in ? time() + YEAR_IN_SECONDS : 1, '/', (string) COOKIE_DOMAIN);
    }
}

/** Only to a POST, which caches pass on, and only to this site's own pages. */
function send_assertion(): void
{
    forbid_caching();
    $own = origin();
    if ($_SERVER['REQUEST_METHOD'] !== 'POST' || strcasecmp(get_http_origin(), $own) !== 0) {
        wp_send_json(['detail' => "Ask with a POST from a page of $own."], 403);
    }
    set_hint(is_user_logged_in());
    $assertion = is_user_logged_in() && is_set_up() ? assertion() : '';
    wp_send_json(['user' => get_current_user_id(), 'assertion' => $assertion]);
}

/** Takes the user to their wallet or coupons on the reading site, signed in. */
function enter(): void
{
    forbid_caching();
    $next = is_string($_GET['next'] ?? null) ? wp_unslash($_GET['next']) : '/';
    if (!is_set_up()) {
        wp_safe_redirect(home_url());
    } elseif (is_user_logged_in()) {
        $query = http_build_query(['assertion' => assertion(), 'next' => $next], '', '&');
        wp_redirect(setting('address') . "/accounts/enter/?$query");
    } else {
        wp_safe_redirect(wp_login_url(admin_url('admin-post.php?action=readingsite_enter&next=' . rawurlencode($next))));
    }
    exit;
}

add_action('wp_ajax_readingsite_assertion', __NAMESPACE__ . '\send_assertion');
add_action('wp_ajax_nopriv_readingsite_assertion', __NAMESPACE__ . '\send_assertion');
add_action('admin_post_readingsite_enter', __NAMESPACE__ . '\enter');
add_action('admin_post_nopriv_readingsite_enter', __NAMESPACE__ . '\enter');
add_action('set_logged_in_cookie', fn() => set_hint(true));
// For those who signed in before the plugin was turned on.
add_action('init', fn() => is_user_logged_in() && set_hint(true));
