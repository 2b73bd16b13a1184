<?php
/** Settings → readingsite. */

namespace Readingsite;

defined('ABSPATH') || exit;

const OPTION = 'readingsite';

function words(string $english, string $chinese): string
{
    return strpos(determine_locale(), 'zh') === 0 ? $chinese : $english;
}

function setting(string $name): string
{
    return get_option(OPTION, [])[$name] ?? '';
}

function is_set_up(): bool
{
    return setting('address') && setting('host') && setting('secret');
}

/** For each setting: its label, what it must match, and what to type. */
function fields(): array
{
    return [
        'address' => [
            words('Address', '地址'),
            '~^https?://[a-z0-9.:\[\]-]+$~i',
            words(
                'The reading site’s address with no path, such as https://read.example.com.',
                '阅读站点的地址，不带路径，例如 https://read.example.com。'
            ),
        ],
        'host' => [
            words('Host id', '接入方 ID'),
            '~^[0-9a-f]{16}$~',
            words(
                '16 characters, from the host’s page in the reading site’s admin.',
                '16 个字符，见阅读站点后台的接入方页面。'
            ),
        ],
        'secret' => [
            words('Secret', '密钥'),
            '~^[0-9a-f]{64}$~',
            words(
                '64 characters, shown once when the host is made or its secret is rotated.',
                '64 个字符，只在创建接入方或更换密钥时显示一次。'
            ),
        ],
    ];
}

/** A value that is refused leaves the stored one as it was. */
function checked_settings($typed): array
{
    $values = [];
    foreach (fields() as $name => [$label, $pattern, $help]) {
        $value = is_string($typed[$name] ?? null) ? rtrim(preg_replace('~[\s\p{Z}\p{Cf}]~u', '', $typed[$name]) ?? '', '/') : '';
        $is_valid = preg_match($pattern, $value);
        if (!$is_valid && ($value !== '' || $name !== 'secret' || !setting('secret'))) {
            add_settings_error(OPTION, $name, esc_html(sprintf(words('%s was not saved. %s', '%s未保存。%s'), $label, $help)));
        }
        $values[$name] = $is_valid ? $value : setting($name);
    }
    return $values;
}

function print_field(string $name, string $help): void
{
    $is_secret = $name === 'secret';
    printf(
        '<input class="regular-text" id="readingsite-%1$s" name="readingsite[%1$s]" type="%2$s" value="%3$s"'
            . ' placeholder="%4$s" autocomplete="%5$s"><p class="description">%6$s</p>',
        $name,
        $is_secret ? 'password' : 'text',
        $is_secret ? '' : esc_attr(setting($name)),
        $is_secret && setting($name) ? words('Saved. Leave it empty to keep it.', '已保存。留空则不更改。') : '',
        $is_secret ? 'new-password' : 'off',
        esc_html($help)
    );
}

function print_settings(): void
{
    $advice = words(
        'In the reading site’s admin, add a host with the origin %s. After saving here, empty your page cache.',
        '请在阅读站点后台添加接入方，来源填 %s。在此保存后，请清空页面缓存。'
    );
    echo '<div class="wrap"><h1>readingsite</h1><p>', esc_html(sprintf($advice, origin())), '</p>';
    echo '<form method="post" action="options.php">';
    settings_fields(OPTION);
    do_settings_sections(OPTION);
    submit_button();
    echo '</form></div>';
}

function origin(): string
{
    return preg_replace('~^(https?://[^/]+).*~', '$1', home_url());
}

add_action('admin_init', function () {
    add_option(OPTION, []);  // Or WordPress would check the first save twice, and say each error twice.
    register_setting(OPTION, OPTION, ['sanitize_callback' => __NAMESPACE__ . '\checked_settings']);
    add_settings_section(OPTION, '', '__return_null', OPTION);
    foreach (fields() as $name => [$label, , $help]) {
        add_settings_field($name, $label, fn() => print_field($name, $help), OPTION, OPTION, ['label_for' => "readingsite-$name"]);
    }
});
add_action('admin_menu', function () {
    add_options_page('readingsite', 'readingsite', 'manage_options', OPTION, __NAMESPACE__ . '\print_settings');
});
