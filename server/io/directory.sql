-- A cluster's directory: its leases, regions, clock and mail. The first node to start installs it.
--
-- A node writes only its own rows of node, sent, letter and acknowledged, so nodes never wait for each other's mail.
CREATE SCHEMA epicycle;

CREATE TABLE epicycle.cluster (
    id          text   NOT NULL DEFAULT gen_random_uuid(),
    world       text   NOT NULL, -- A hash of the definition that every node starts from.
    versions    text   NOT NULL, -- Of the rules, the generator and this schema.
    tick_hz     int    NOT NULL,
    version     bigint NOT NULL DEFAULT 1, -- Rises when a node starts or stops, or a region moves.
    notices     bigint NOT NULL DEFAULT 0, -- The length of the log.
    clock_tick  float8 NOT NULL,
    clock_since timestamptz NOT NULL DEFAULT clock_timestamp(),
    clock_rate  float8 NOT NULL,
    clock_until float8 -- The tick at which the rate goes back to 1.
);

CREATE TABLE epicycle.node (
    name        text PRIMARY KEY,
    block       bigint NOT NULL UNIQUE,
    is_founder  bool   NOT NULL,
    has_joined  bool   NOT NULL DEFAULT false, -- Its save is known to exist.
    epoch       bigint NOT NULL DEFAULT 0,
    holder      text   NOT NULL DEFAULT '', -- The host and the file of the save that has the lease.
    lease_until timestamptz NOT NULL DEFAULT '-infinity',
    server      text   NOT NULL DEFAULT '',
    tick        float8 NOT NULL DEFAULT 0,
    entities    bigint NOT NULL DEFAULT 0,
    players     bigint NOT NULL DEFAULT 0
);

CREATE TABLE epicycle.region (
    id    text PRIMARY KEY,
    name  text   NOT NULL,
    node  text   NOT NULL REFERENCES epicycle.node,
    epoch bigint NOT NULL DEFAULT 1
);

-- The log of patches and bans is the letters from '*' to '*'. It is kept, for nodes that join later.
CREATE TABLE epicycle.letter (
    source      text,
    destination text,
    seq         bigint,
    body        text NOT NULL,
    PRIMARY KEY (destination, source, seq)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE TABLE epicycle.sent (source text, destination text, seq bigint NOT NULL, PRIMARY KEY (source, destination));
CREATE TABLE epicycle.acknowledged (LIKE epicycle.sent INCLUDING ALL);
CREATE INDEX ON epicycle.sent (destination);

CREATE FUNCTION epicycle.lease_end() RETURNS timestamptz LANGUAGE sql
RETURN clock_timestamp() + interval '10 seconds';

CREATE FUNCTION epicycle.wake(node text) RETURNS void LANGUAGE sql
RETURN pg_notify('epicycle:' || node, '');

CREATE FUNCTION epicycle.note_change() RETURNS void LANGUAGE sql AS $$
    UPDATE epicycle.cluster SET version = version + 1;
    SELECT epicycle.wake('*');
$$;

CREATE FUNCTION epicycle.read_clock(OUT tick float8, OUT rate float8, OUT until float8) LANGUAGE plpgsql AS $$
DECLARE
    hz int;
BEGIN
    SELECT clock_tick + greatest(extract(epoch FROM clock_timestamp() - clock_since), 0) * clock_rate * tick_hz,
           clock_rate, clock_until, tick_hz
    INTO tick, rate, until, hz FROM epicycle.cluster;
    IF rate > 0 AND tick >= until THEN
        tick := until + (tick - until) / rate;
        rate := 1;
        until := NULL;
    END IF;
END $$;

CREATE FUNCTION epicycle.set_clock(tick float8, rate float8, until float8) RETURNS void LANGUAGE sql AS $$
    UPDATE epicycle.cluster
    SET clock_tick = tick, clock_since = clock_timestamp(), clock_rate = CASE WHEN until <= tick THEN 1 ELSE rate END,
        clock_until = CASE WHEN until > tick THEN until END;
    SELECT epicycle.wake('*');
$$;

-- Why a save cannot be that of a node, or NULL. `counts` has each peer's `node`, with the letters `sent` and `received`.
CREATE FUNCTION epicycle.staleness(me text, counts jsonb) RETURNS text LANGUAGE sql AS $$
    WITH own AS (SELECT * FROM jsonb_to_recordset(counts) AS c (node text, sent bigint, received bigint))
    SELECT format('the save is older than the directory: it has sent %s letters to "%s", and the directory has had %s',
                  coalesce(own.sent, 0), s.destination, s.seq)
    FROM epicycle.sent s LEFT JOIN own ON own.node = s.destination WHERE s.source = me AND s.seq > coalesce(own.sent, 0)
    UNION ALL
    SELECT format('the save is older than the directory: it has received %s letters from "%s", and acknowledged %s',
                  coalesce(own.received, 0), a.source, a.seq)
    FROM epicycle.acknowledged a LEFT JOIN own ON own.node = a.source
    WHERE a.destination = me AND a.seq > coalesce(own.received, 0)
    UNION ALL
    SELECT 'the directory is older than the save: its log has lost patches or bans'
    FROM own, epicycle.cluster c WHERE own.node = '*' AND own.received > c.notices
    LIMIT 1
$$;

CREATE FUNCTION epicycle.refusal(claim jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    me text := claim->>'node';
    c epicycle.cluster;
    n epicycle.node;
    taken record;
BEGIN
    SELECT * INTO c FROM epicycle.cluster;
    SELECT * INTO n FROM epicycle.node WHERE name = me;
    IF claim->>'cluster' IS NOT NULL AND (c.id IS DISTINCT FROM claim->>'cluster' OR n.name IS NULL) THEN
        RETURN 'the save is a node of another cluster than the one in this database';
    ELSIF c.versions <> claim->>'versions' THEN
        RETURN format('the cluster has different rules: it runs %s, and this server %s', c.versions, claim->>'versions');
    ELSIF claim->>'cluster' IS NULL AND c.world <> claim->>'world' THEN
        RETURN 'the cluster has a different world; start every node from the same one';
    ELSIF n.lease_until > clock_timestamp() AND n.holder <> claim->>'holder' THEN
        RETURN format('node "%s" is running already, at %s; if it has died, its lease ends within 10 s', me, n.server);
    ELSIF claim->>'cluster' IS NULL AND n.has_joined THEN
        RETURN format('the save is older than the directory: node "%s" has joined already, with another save', me);
    END IF;
    SELECT r.* INTO taken FROM epicycle.region r JOIN jsonb_to_recordset(claim->'regions') AS wanted (id text) USING (id)
    WHERE n.name IS NULL LIMIT 1;
    IF FOUND THEN
        RETURN format('the region %s is on node "%s"; join without it, and use `epicycle ctl move`', taken.name, taken.node);
    END IF;
    RETURN epicycle.staleness(me, claim->'counts');
END $$;

-- Takes a node's lease, and raises its epoch. Returns a `refusal` with nothing changed, or else the `cluster`, the `epoch`,
-- the `block` of ids, whether it `is_founder`, and the clock's `rate`.
CREATE FUNCTION epicycle.claim(claim jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    me text := claim->>'node';
    refusal text;
    n epicycle.node;
    founds bool;
    clock record;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('epicycle'));
    PERFORM FROM epicycle.node WHERE name = me FOR NO KEY UPDATE;
    refusal := epicycle.refusal(claim);
    IF refusal IS NOT NULL THEN
        RETURN jsonb_build_object('refusal', refusal);
    END IF;
    INSERT INTO epicycle.cluster (world, versions, tick_hz, clock_tick, clock_rate)
    SELECT claim->>'world', claim->>'versions', (claim->'tick_hz')::int, (claim->'tick')::float8, (claim->'rate')::float8
    WHERE NOT EXISTS (SELECT FROM epicycle.cluster);
    IF NOT EXISTS (SELECT FROM epicycle.node WHERE name = me) THEN
        founds := jsonb_array_length(claim->'regions') = 0 AND NOT EXISTS (SELECT FROM epicycle.node WHERE is_founder);
        INSERT INTO epicycle.node (name, block, is_founder)
        SELECT me, greatest(max(block), (claim->'block')::bigint) + 1, founds FROM epicycle.node;
        INSERT INTO epicycle.region (id, name, node)
        SELECT id, name, me FROM jsonb_to_recordset(claim->'regions') AS wanted (id text, name text)
        UNION ALL SELECT 'universe', 'universe', me WHERE founds
        ON CONFLICT DO NOTHING;
    END IF;
    -- No time passes while every node is stopped.
    clock := epicycle.read_clock();
    IF NOT EXISTS (SELECT FROM epicycle.node WHERE name <> me AND lease_until > clock_timestamp()) THEN
        PERFORM epicycle.set_clock(greatest(max(tick), (claim->'tick')::float8), clock.rate, clock.until) FROM epicycle.node;
    END IF;
    UPDATE epicycle.node
    SET epoch = epoch + 1, holder = claim->>'holder', lease_until = epicycle.lease_end(), server = claim->>'server'
    WHERE name = me RETURNING * INTO n;
    PERFORM epicycle.note_change();
    RETURN jsonb_build_object('cluster', (SELECT id FROM epicycle.cluster), 'epoch', n.epoch, 'block', n.block,
                              'is_founder', n.is_founder, 'rate', clock.rate);
END $$;

CREATE FUNCTION epicycle.release(request jsonb) RETURNS jsonb LANGUAGE sql AS $$
    UPDATE epicycle.node SET lease_until = '-infinity', tick = (request->'tick')::float8, players = 0
    WHERE name = request->>'node' AND epoch = (request->'epoch')::bigint;
    SELECT epicycle.note_change();
    SELECT '{}'::jsonb;
$$;

-- A letter to '*' goes on the end of the log, and needs no other acknowledgement.
CREATE FUNCTION epicycle.post_notice(me text, number bigint, notice text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    place bigint;
BEGIN
    IF number = 1 + coalesce((SELECT seq FROM epicycle.sent WHERE source = me AND destination = '*'), 0) THEN
        UPDATE epicycle.cluster SET notices = notices + 1 RETURNING notices INTO place;
        INSERT INTO epicycle.letter VALUES ('*', '*', place, notice);
        INSERT INTO epicycle.sent VALUES (me, '*', number) ON CONFLICT (source, destination) DO UPDATE SET seq = number;
        INSERT INTO epicycle.acknowledged VALUES (me, '*', number)
        ON CONFLICT (source, destination) DO UPDATE SET seq = number;
        PERFORM epicycle.wake('*');
    END IF;
END $$;

CREATE FUNCTION epicycle.post(me text, letters jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    next record;
BEGIN
    FOR next IN SELECT * FROM jsonb_to_recordset(letters) AS l (node text, seq bigint, body text) WHERE node = '*' ORDER BY seq
    LOOP
        PERFORM epicycle.post_notice(me, next.seq, next.body);
    END LOOP;
    INSERT INTO epicycle.letter
    SELECT me, node, seq, body FROM jsonb_to_recordset(letters) AS l (node text, seq bigint, body text) WHERE node <> '*'
    ON CONFLICT DO NOTHING;
    FOR next IN SELECT node, max(seq) AS seq FROM jsonb_to_recordset(letters) AS l (node text, seq bigint)
                WHERE node <> '*' GROUP BY node
    LOOP
        INSERT INTO epicycle.sent AS s VALUES (me, next.node, next.seq)
        ON CONFLICT (source, destination) DO UPDATE SET seq = greatest(s.seq, excluded.seq);
        PERFORM epicycle.wake(next.node);
    END LOOP;
END $$;

CREATE FUNCTION epicycle.acknowledge(me text, inboxes jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    sender text;
BEGIN
    FOR sender IN
        INSERT INTO epicycle.acknowledged
        SELECT i.node, me, i.stored FROM jsonb_to_recordset(inboxes) AS i (node text, stored bigint)
        WHERE i.stored > coalesce((SELECT seq FROM epicycle.acknowledged WHERE source = i.node AND destination = me), 0)
        ON CONFLICT (source, destination) DO UPDATE SET seq = excluded.seq RETURNING source
    LOOP
        PERFORM epicycle.wake(sender) WHERE sender <> '*';
    END LOOP;
    DELETE FROM epicycle.letter l USING epicycle.acknowledged a
    WHERE a.source = me AND l.source = me AND l.destination = a.destination AND l.seq <= a.seq;
END $$;

CREATE FUNCTION epicycle.fetch(me text, inboxes jsonb, most bigint) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_agg(jsonb_build_object('node', l.source, 'seq', l.seq, 'body', l.body) ORDER BY l.seq), '[]')
        FROM (SELECT source, destination FROM epicycle.sent WHERE destination = me UNION ALL SELECT '*', '*') AS box
        LEFT JOIN jsonb_to_recordset(inboxes) AS i (node text, stored bigint, fetched bigint) ON i.node = box.source
        CROSS JOIN LATERAL (
            SELECT * FROM epicycle.letter WHERE destination = box.destination AND source = box.source
            AND seq > coalesce(i.fetched, 0) AND seq <= coalesce(i.stored, 0) + most OFFSET 0) AS l);
END $$;

CREATE FUNCTION epicycle.move(moves jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    next record;
BEGIN
    PERFORM epicycle.note_change();
    FOR next IN SELECT * FROM jsonb_to_recordset(moves) AS m (region text, name text, source text, node text) LOOP
        INSERT INTO epicycle.region SELECT next.region, next.name, next.node WHERE next.region IS NOT NULL
        ON CONFLICT DO NOTHING;
        UPDATE epicycle.region SET node = next.node, epoch = epoch + 1
        WHERE (id = next.region OR node = next.source) AND node <> next.node;
    END LOOP;
END $$;

-- It is json and not jsonb so that the members keep their order, which `epicycle ctl` prints them in.
CREATE FUNCTION epicycle.roster() RETURNS json LANGUAGE plpgsql AS $$
BEGIN
    RETURN json_build_object(
        'version', (SELECT version FROM epicycle.cluster),
        'nodes', (SELECT coalesce(json_agg(n), '[]') FROM (
            SELECT name, server, has_joined AND lease_until > clock_timestamp() AS up, epoch, block, tick, entities, players
            FROM epicycle.node ORDER BY name) AS n),
        'regions', (SELECT coalesce(json_agg(r), '[]') FROM (SELECT name, node, epoch, id FROM epicycle.region ORDER BY id) AS r),
        'transit', (SELECT coalesce(json_agg(t), '[]') FROM (
            SELECT source AS "from", destination AS "to", s.seq - coalesce(a.seq, 0) AS letters
            FROM epicycle.sent s LEFT JOIN epicycle.acknowledged a USING (source, destination)
            WHERE s.seq > coalesce(a.seq, 0) ORDER BY 1, 2) AS t));
END $$;

-- A request has the `node` and its `epoch`, its `tick`, `entities` and `players`, the `version` of its roster, and:
--   letters  [{node, seq, body}]        to post
--   inboxes  [{node, stored, fetched}]  how far it has come with each sender's, of which it takes a `window` more
--   moves    [{region, name | source, node}]
--   clock    {rate, until}              only to set it
-- The answer is a `refusal` if the epoch is not the node's latest. Otherwise it has the `clock`, the `letters` that are
-- new, `outboxes` [{node, acknowledged}], and the `roster` unless the version is still that.
CREATE FUNCTION epicycle.exchange(request jsonb) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    me text := request->>'node';
    own_tick float8 := request->'tick';
    was_up bool;
    clock record;
    c epicycle.cluster;
BEGIN
    SELECT has_joined AND lease_until > clock_timestamp() INTO was_up FROM epicycle.node WHERE name = me;
    UPDATE epicycle.node
    SET lease_until = epicycle.lease_end(), has_joined = true, tick = own_tick,
        entities = (request->'entities')::bigint, players = (request->'players')::bigint
    WHERE name = me AND epoch = (request->'epoch')::bigint;
    IF NOT FOUND THEN
        RETURN json_build_object('refusal', format('another process has taken the lease of node "%s"', me));
    END IF;
    PERFORM epicycle.note_change() WHERE NOT was_up;
    PERFORM epicycle.move(request->'moves') WHERE jsonb_array_length(request->'moves') > 0;
    PERFORM epicycle.post(me, request->'letters') WHERE jsonb_array_length(request->'letters') > 0;
    PERFORM epicycle.acknowledge(me, request->'inboxes');
    PERFORM epicycle.set_clock(own_tick, (request->'clock'->>'rate')::float8, (request->'clock'->>'until')::float8)
    WHERE request ? 'clock';
    -- No world can go back, so the clock goes on from whichever had come furthest before it heard of a slower rate.
    SELECT * INTO c FROM epicycle.cluster;
    clock := epicycle.read_clock();
    IF own_tick > clock.tick + 0.25 * clock.rate * c.tick_hz THEN
        PERFORM FROM epicycle.cluster FOR UPDATE;
        clock := epicycle.read_clock();
        PERFORM epicycle.set_clock(greatest(own_tick, clock.tick), clock.rate, clock.until);
    END IF;
    RETURN json_build_object(
        'letters', epicycle.fetch(me, request->'inboxes', (request->'window')::bigint),
        'outboxes', (SELECT json_agg(json_build_object('node', destination, 'acknowledged', seq))
                     FROM epicycle.acknowledged WHERE source = me),
        'roster', CASE WHEN c.version IS DISTINCT FROM (request->>'version')::numeric THEN epicycle.roster() END,
        'clock', row_to_json(epicycle.read_clock()));
END $$;
