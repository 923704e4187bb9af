"""One session of ping reads alike in every layout and language."""
# ruff: noqa: E501, RUF001

import math
import random

import numpy as np
import pytest
from product import shared

from curvecall._common.files import text_of
from curvecall_netem._errors import LinkError
from curvecall_netem.recordings import read_recording

HOST = "192.0.2.1"
# The end of the first line, an answer, and the totals, as iputils' translations have them.
IPUTILS = {
    "en": ("56(84) bytes of data.", "64 bytes from {h}: icmp_seq={n} ttl=57 time={t}.0 ms", "{s} packets transmitted, {r} received, {p}% packet loss, time {ms}ms"),
    "cs": ("56 (84) datových bajtů.", "64 bajtů od {h}: pořadí={n} TTL=57 čas={t},0 ms", "{s} paketů odesláno, {r} přijato, {p}% ztráta paketů, čas {ms} ms"),
    "de": ("56(84) Bytes an Daten.", "64 Bytes von {h}: icmp_seq={n} ttl=57 Zeit={t}.0 ms", "{s} Pakete übertragen, {r} empfangen, {p}% Paketverlust, Zeit {ms}ms"),
    "fi": ("56(84) tavua dataa.", "64 tavua {h}:sta: icmp_seq={n} ttl=57 aika={t}.0 ms", "{s} paketteja lähetetty, {r} otettu vastaan, {p}% paketin menetys, aika {ms} ms"),
    "fr": ("56(84) octets de données.", "64 octets de {h} : icmp_seq={n} ttl=57 temps={t}.0 ms", "{s} paquets transmis, {r} reçus, {p} % paquets perdus, temps {ms} ms"),
    "id": ("56(84) byte data.", "64 byte dari {h}: icmp_seq={n} ttl=57 waktu={t}.0 ms", "{s} paket dikirim, {r} diterima, {p}% paket hilang, waktu {ms}ms"),
    "ja": ("56(84) バイトのデータ", "64 バイト応答 送信元 {h}: icmp_seq={n} ttl=57 時間={t}.0ミリ秒", "送信パケット数 {s}, 受信パケット数 {r}, パケット損失 {p}%, 時間 {ms}ミリ秒"),
    "ka": ("56 (84) ბაიტი მონაცემები.", "64 ბაიტი {h}-დან: icmp_seq ={n} ttl =57 დრო = {t} მწმ", "გადაცემულია {s} პაკეტი, მიღებულია {r}, {p}% პაკეტი დაიკარგა, დრო {ms}მწმ"),
    "ko": ("자료의 56(84) 바이트.", "64 바이트 ({h}에서): icmp_seq={n} ttl=57 시간={t}.0 ms", "{s} 패킷이 전송됨, {r} 수신됨, {p}% 패킷 손실, 시간 {ms}ms"),
    "pt": ("56(84) bytes de dados.", "64 bytes de {h}: icmp_seq={n} ttl=57 tempo={t}.0 ms", "{s} pacotes transmitidos, {r} recebidos, {p}% perda de pacote, tempo {ms}ms"),
    "tr": ("56(84) bayt veri.", "64 bayt, {h}'den: icmp_seq={n} ttl=57 zaman={t}.0 ms", "{s} paket iletildi, {r} alındı, %{p} paket kaybı, zaman {ms}ms"),
    "uk": ("56(84) байтів даних.", "64 байтів з {h}: icmp_seq={n} ttl=57 час={t}.0 мс", "Передано {s} пакетів, отримано {r}, втрачено {p}% пакетів, час {ms} мс"),
    "zh": ("56(84) 字节的数据。", "64 字节，来自 {h}: icmp_seq={n} ttl=57 时间={t}.0 毫秒", "已发送 {s} 个包， 已接收 {r} 个包, {p}% 包丢失, 耗时 {ms} 毫秒"),
}  # fmt: skip
# The console's code page, the first line, an answer, a time-out, and the totals.
WINDOWS = {
    "en": ("cp437", "Pinging {h} with 32 bytes of data:", "Reply from {h}: bytes=32 time={t}ms TTL=57", "Request timed out.", "Packets: Sent = {s}, Received = {r}, Lost = {x} ({p}% loss),"),
    "ipv6": ("cp437", "Pinging 2001:db8:10:20:30::1 with 32 bytes of data:", "Reply from 2001:db8:10:20:30::1: time={t}ms", "General failure.", "Packets: Sent = {s}, Received = {r}, Lost = {x} ({p}% loss),"),
    "de": ("cp850", "Ping wird ausgeführt für {h} mit 32 Bytes Daten:", "Antwort von {h}: Bytes=32 Zeit={t}ms TTL=57", "Zeitüberschreitung der Anforderung.", "Pakete: Gesendet = {s}, Empfangen = {r}, Verloren = {x}\n    ({p}% Verlust),"),
    "es": ("cp850", "Haciendo ping a {h} con 32 bytes de datos:", "Respuesta desde {h}: bytes=32 tiempo={t}ms TTL=57", "Tiempo de espera agotado para esta solicitud.", "Paquetes: enviados = {s}, recibidos = {r}, perdidos = {x}\n    ({p}% perdidos),"),
    "fr": ("cp850", "Envoi d'une requête 'Ping'  {h} avec 32 octets de données\xa0:", "Réponse de {h}\xa0: octets=32 temps={t} ms TTL=57", "Délai d'attente de la demande dépassé.", "Paquets\xa0: envoyés = {s}, reçus = {r}, perdus = {x} (perte {p}%),"),
    "ru": ("cp866", "Обмен пакетами с {h} по с 32 байтами данных:", "Ответ от {h}: число байт=32 время={t}мс TTL=57", "Превышен интервал ожидания для запроса.", "Пакетов: отправлено = {s}, получено = {r}, потеряно = {x}\n    ({p}% потерь)"),
    "ja": ("cp932", "{h} に ping を送信しています 32 バイトのデータ:", "{h} からの応答: バイト数 =32 時間 ={t}ms TTL=57", "要求がタイムアウトしました。", "パケット数: 送信 = {s}、受信 = {r}、損失 = {x} ({p}% の損失)、"),
    "zh": ("gbk", "正在 Ping {h} 具有 32 字节的数据:", "来自 {h} 的回复: 字节=32 时间={t}ms TTL=57", "请求超时。", "数据包: 已发送 = {s}，已接收 = {r}，丢失 = {x} ({p}% 丢失)，"),
    "tw": ("cp950", "Ping {h} (使用 32 位元組的資料):", "回覆自 {h}: 位元組=32 時間={t}ms TTL=57", "要求等候逾時。", "封包: 已傳送 = {s}，已收到 = {r}, 已遺失 = {x} ({p}% 遺失)，"),
}  # fmt: skip
STAMPS = [
    lambda s: "",
    lambda s: f"[{1_700_000_000 + s:.6f}] ",
    lambda s: f"Mon Mar  2 {(23 + s // 30) % 24 if s < 60 else 0:02.0f}:{59 * (s < 30):02}:{(30 + int(s)) % 60:02} CET 2026: ",
    lambda s: f"3/2/2026 9:00:{int(s):02} AM - ",
    lambda s: f"Mon 02 Mar 2026 09:00:{int(s):02} AM CET: ",
    lambda s: f"Mar  2 09:00:{int(s):02} host7 ping[123]: ",
    lambda s: f"02.03.2026 09.00.{int(s):02} - ",
    lambda s: f"2026-03-02_{'12-59' if s < 30 else '01-00'}-{(30 + int(s)) % 60:02} ",
]  # fmt: skip


def layouts(trips_ms, stamp):
    """Each file's name, bytes and options."""
    answered = [(n, ms) for n, ms in enumerate(trips_ms) if ms]
    sent, lost = len(trips_ms), len(trips_ms) - len(answered)
    totals = {"s": sent, "r": len(answered), "x": lost, "p": 100 * lost // sent, "h": HOST}
    for name, (first, answer, last) in IPUTILS.items():
        lines = [f"PING {HOST} ({HOST}) {first}"]
        lines += [stamp(n + t / 1000) + answer.format(h=HOST, n=n + 1, t=t) for n, t in answered]
        lines += ["", f"--- {HOST} ---", last.format(**totals, ms=1000 * (sent - 1))]
        if stamp(0)[:1] not in "[":  # a script stamps every line
            lines[0], lines[-1] = stamp(0) + lines[0], stamp(sent - 1) + lines[-1]
        yield f"iputils {name}", "\n".join(lines).encode(), {}
    for name, field in (("macOS", "icmp_seq"), ("BusyBox", "seq")):
        lines = [f"PING {HOST} ({HOST}): 56 data bytes"]
        lines += [f"64 bytes from {HOST}: {field}={n} ttl=57 time={t}.000 ms" for n, t in answered]
        lines.append(
            "{s} packets transmitted, {r} packets received, {p}% packet loss".format(**totals)
        )
        yield name, "\n".join(lines).encode(), {"step": "1s"}
    for name, (code_page, first, answer, time_out, last) in WINDOWS.items():
        lines = ["", stamp(0) + first.format(h=HOST)]
        for n, t in enumerate(trips_ms):
            line = answer.format(h=HOST, t=t) if t else time_out
            lines.append(stamp(n + (t or 0) / 1000) + line)
        lines += [
            "",
            f"Ping {HOST}:",
            f"    {last.format(**totals)}",
            "    a = 1ms, b = 2ms, c = 3ms",
        ]
        for encoding in (code_page, "utf-16"):
            yield f"Windows {name} in {encoding}", "\r\n".join(lines).encode(encoding), {}


@pytest.mark.parametrize("seed", range(16))
def test_every_layout_of_one_session_reads_alike(seed, tmp_path):
    chance, file = random.Random(seed), tmp_path / "ping.txt"
    loss = chance.choice([0, 0.1, 0.5])
    trips_ms = [None if chance.random() < loss else chance.randint(1, 99) for _ in range(50)]
    expected = [ms / 2 if ms else math.nan for ms in trips_ms]
    for name, content, options in layouts(trips_ms, STAMPS[seed % len(STAMPS)]):
        file.write_bytes(content)
        found = read_recording(file, options, text_of).down
        np.testing.assert_allclose(found.delays_ms, expected, err_msg=name)
        np.testing.assert_allclose(found.times_ms, np.arange(50) * 1000, atol=1, err_msg=name)


@pytest.mark.parametrize(
    ("name", "lost", "step_ms", "lost_s"),
    [
        ("win-es-lan.txt", 0, 1000, 0),
        ("linux-de-outage-at-end.txt", 20, 200, 4),
        ("linux-cs.txt", 20, 200, 4),
        ("linux-zh.txt", 2, 200, 0.4),
        ("irtt-text-lan.txt", 0, 200, 0),
        ("win-stamped-outage.txt", 10, 1000, 50),
        ("win-ctrl-break.txt", 0, 1000, 0),
        ("powershell-us-dates.csv", 2, 1000, 2),
        ("fping-D.txt", 2, 200, 0.4),
    ],
)
def test_recordings_as_users_have_them(name, lost, step_ms, lost_s):
    found = read_recording(shared(f"inputs/{name}"), {}, text_of).down
    is_lost, held_ms = np.isnan(found.delays_ms), np.diff(found.times_ms, append=found.period_ms)
    assert (len(is_lost), is_lost.sum()) == (100, lost)
    assert (found.step_ms, held_ms[is_lost].sum() / 1000) == pytest.approx((step_ms, lost_s))
    assert found.longest_ms < 23


def test_a_pause_of_the_host_keeps_its_length(tmp_path):
    seconds = [0, 0.2, 0.4, 60, 60.2]
    answer = "[{}] 64 bytes from ::1: icmp_seq={} ttl=64 time=2 ms\n".format
    (tmp_path / "a").write_text("".join(answer(f"{s:.1f}", n) for n, s in enumerate(seconds)))
    found = read_recording(tmp_path / "a", {}, text_of).down
    assert found.times_ms / 1000 == pytest.approx(seconds)


REPLY = "Reply from 192.0.2.1: bytes=32 time=4ms TTL=57\n"
ANSWER = "64 bytes from ::1: icmp_seq={} ttl=64 time=4 ms\n".format
TOTALS = "3 packets transmitted, 2 received, 33% packet loss, time 2000ms\n"
FAILED = "PING: transmit failed, error code 1231.\n"


def read(folder, text, **options):
    (folder / "a").write_text(text)
    return read_recording(folder / "a", options, text_of).down


@pytest.mark.parametrize(
    ("text", "sent", "lost"),
    [
        (FAILED + 3 * REPLY + FAILED, 5, 2),
        (3 * REPLY + "Request timed out.\n", 4, 1),
        (3 * REPLY + "Reply from 192.0.2.9: Destination host unreachable\n", 4, 1),
        (3 * REPLY + "Terminate batch job (Y/N)?\nPress any key to continue . . .\n", 3, 0),
        (3 * REPLY + "Reply from fe80::1%12: Destination host unreachable.\n", 4, 1),
        (ANSWER(1) + ANSWER(2) + ANSWER(40_001), 40_001, 39_998),
        ("PING6(56=40+8+8 bytes) ::1 --> ::1\n" + ANSWER(0) + ANSWER(1), 2, 0),
        (ANSWER(1) + ANSWER(2) + f"\x1b[32m{TOTALS}\x1b[0m", 3, 1),
    ],
)
def test_only_a_lost_packet_counts_as_lost(text, sent, lost, tmp_path):
    delays_ms = read(tmp_path, text, step="1s").delays_ms
    assert (len(delays_ms), np.isnan(delays_ms).sum()) == (sent, lost)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (REPLY + "Moved to the kitchen.\n" + REPLY, "not understood, at line 2"),
        (REPLY + "Room 2: the kitchen\n" + REPLY, "not understood, at line 2"),
        (ANSWER(1) + ANSWER(2) + TOTALS + "PING a (::1) 56 data bytes\n", "several runs"),
        ("[09:00:00]\n::1 : xmt/rcv/%loss = 5/5/0%, min/avg/max = 0.1/0.2/0.3\n", "no output of"),
    ],
)
def test_what_is_not_understood_is_refused(text, cause, tmp_path):
    with pytest.raises(LinkError, match=cause):
        read(tmp_path, text)


def test_answers_that_share_a_second_are_spread_over_it(tmp_path):
    seconds = [0, 0, 1, 1, 30, 30]
    text = "".join(f"09:00:{s:02} {ANSWER(n)}" for n, s in enumerate(seconds))
    assert read(tmp_path, text).times_ms / 1000 == pytest.approx([0, 0.5, 1, 1.5, 30, 30.5])


@pytest.mark.parametrize(
    "times", [("59:59.0", "00:00.0"), ("Mon Mar 02 09:00:00 CET 2026", "Mon Mar 02 09:00:01 CET 2026")]
)  # fmt: skip
def test_a_tables_times_as_excel_and_date_write_them(times, tmp_path):
    text = "time,rtt_ms\n" + "".join(f"{time},5\n" for time in times)
    assert list(read(tmp_path, text).times_ms) == [0, 1000]
