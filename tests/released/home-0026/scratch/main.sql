pragma application_id = 0;
pragma user_version = 0;
begin;
CREATE TABLE _agentmem_receipts (proposal_id text primary key, applied_at text not null) strict, without rowid;
CREATE TABLE leads (id integer primary key, name text not null, city text, score integer, status text default 'new');
insert into "_agentmem_receipts" ("proposal_id", "applied_at") values
('p0443645f8f56', '2026-12-30T02:27:14Z');
insert into "leads" ("id", "name", "city", "score", "status") values
(1, 'Alder Bakery', 'Leeds', 51, 'new'),
(2, 'Alder Books', 'Cardiff', 82, 'new'),
(3, 'Alder Cycles', 'Leeds', 19, 'new'),
(4, 'Alder Dental', 'Leeds', 34, 'new'),
(5, 'Alder Studio', 'York', 67, 'new'),
(6, 'Harbour Bakery', 'York', 8, 'new'),
(7, 'Harbour Books', 'Cardiff', 5, 'new'),
(8, 'Harbour Cycles', 'York', 92, 'new'),
(9, 'Harbour Dental', 'York', 56, 'new'),
(10, 'Harbour Studio', 'Leeds', 98, 'new'),
(11, 'Juniper Bakery', 'Cardiff', 58, 'new'),
(12, 'Juniper Books', 'Leeds', 53, 'new'),
(13, 'Juniper Cycles', 'Leeds', 20, 'new'),
(14, 'Juniper Dental', 'Leeds', 5, 'new'),
(15, 'Juniper Studio', 'Leeds', 48, 'new'),
(16, 'Kestrel Bakery', 'York', 20, 'new'),
(17, 'Kestrel Books', 'Cardiff', 96, 'new'),
(18, 'Kestrel Cycles', 'Bristol', 99, 'new'),
(19, 'Kestrel Dental', 'Leeds', 37, 'new'),
(20, 'Kestrel Studio', 'Leeds', 13, 'new'),
(21, 'Meadow Bakery', 'York', 54, 'new'),
(22, 'Meadow Books', 'Bristol', 51, 'new'),
(23, 'Meadow Cycles', 'York', 40, 'new'),
(24, 'Meadow Dental', 'Bristol', 40, 'new'),
(25, 'Meadow Studio', 'Bristol', 11, 'new'),
(26, 'Orchard Bakery', 'Leeds', 86, 'new'),
(27, 'Orchard Books', 'Cardiff', 36, 'new'),
(28, 'Orchard Cycles', 'Leeds', 60, 'new'),
(29, 'Orchard Dental', 'Leeds', 29, 'new'),
(30, 'Orchard Studio', 'Leeds', 59, 'new'),
(31, 'Rook Bakery', 'Bristol', 85, 'new'),
(32, 'Rook Books', 'York', 75, 'new'),
(33, 'Rook Cycles', 'Cardiff', 97, 'new'),
(34, 'Rook Dental', 'Bristol', 11, 'new'),
(35, 'Rook Studio', 'York', 62, 'new'),
(36, 'Wren Bakery', 'Cardiff', 87, 'new'),
(37, 'Wren Books', 'Leeds', 67, 'new'),
(38, 'Wren Cycles', 'Bristol', 75, 'new'),
(39, 'Wren Dental', 'Cardiff', 26, 'new'),
(40, 'Wren Studio', 'York', 58, 'new');
commit;
